{{ config(materialized='incremental', pre_hook=[
    "{{ delete_outdated('record_key', outdated_keys('right')) }}",
    "{{ share_out_if_large() }}",
]) }}

{{ stock_of_keys('right') }}
