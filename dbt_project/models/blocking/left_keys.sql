{{ config(
    materialized='incremental',
    pre_hook="{{ delete_outdated('record_key', outdated_keys('left')) }}",
) }}

{{ stock_of_keys('left') }}
