{{ config(
    materialized='incremental',
    pre_hook="{{ delete_outdated('record_key', outdated_keys('right')) }}",
) }}

{{ stock_of_keys('right') }}
