{{ config(materialized='incremental') }}

with

parsed as (
    select
        given_value,
        {{ number_in('given_value') }} as number
    from ({{ worded_values('number') }}) as worded
    {{ computed_once() }}
)

select
    given_value,
    number,
    {{ value_columns() }},
    {{ hash_key('cast(number as text)') }} as exact_key
from parsed
