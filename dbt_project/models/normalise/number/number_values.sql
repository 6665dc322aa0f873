{{ config(materialized='incremental') }}

{%- set spacing = "(?<=[0-9])[ \\u00a0\\u2009\\u202f''’](?=[0-9]{3}(?![0-9]))" -%}
{%- set first_number = '(?:(?<![A-Za-z])[.,])?[0-9](?:[0-9.,]*[0-9])?(?:[eE][-+]?[0-9]+)?' -%}
{#- -5, -$5, EUR -5, and the accountant's (5). Not the hyphen of A-5. -#}
{%- set minus = '^(?:[^0-9]*[^0-9A-Za-z])?[-−–][$€£]? ?[.,]?[0-9]' -%}
{%- set below_zero = minus ~ '|^[$€£]?[(][$€£]?[0-9., ]+[$€£]?[)]$' -%}

with

written as (
    select
        given_value,
        {{ first_group(replace_matches('given_value', spacing, ''), first_number) }} as digits
    from ({{ worded_values('number') }}) as worded
    {{ computed_once() }}
),

-- One comma before three digits sets off thousands. One point is the decimal mark.
ungrouped as (
    select
        given_value,
        case
            when {{ matches('digits', '^[1-9][0-9]{0,2}(?:,[0-9]{2,3})*,[0-9]{3}(?:[.][0-9]+)?$') }}
                then replace(digits, ',', '')
            when {{ matches('digits', '^[1-9][0-9]{0,2}(?:[.][0-9]{3})+(?:[.][0-9]{3}|,[0-9]+)$') }}
                then replace(digits, '.', '')
            else digits
        end as digits
    from written
),

-- Adding zero turns -0 into 0.
parsed as (
    select
        given_value,
        {{ as_float('digits') }}
        * case when {{ matches('given_value', below_zero) }} then -1 else 1 end + 0 as number
    from ungrouped
    {{ computed_once() }}
)

select
    given_value,
    number,
    {{ value_columns() }},
    {{ hash_key(double_as_text('number')) }} as exact_key
from parsed
