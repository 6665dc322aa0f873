{{ config(
    materialized='incremental',
    pre_hook="{{ delete_outdated('record_key', changed_records('right')) }}",
) }}

{{ stock_of_keys('right') }}
