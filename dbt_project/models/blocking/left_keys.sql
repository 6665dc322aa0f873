{{ config(
    materialized='incremental',
    pre_hook="{{ delete_outdated('record_key', changed_records('left')) }}",
) }}

{{ stock_of_keys('left') }}
