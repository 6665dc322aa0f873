{{ config(materialized='incremental') }}

{#- A country's or a state's letters, a ZIP code's last four digits and a town's name are optional. -#}
{%- set after = '(?<=[0-9]{5})[0-9]{4}|(?<=[0-9]{4}) [0-9]{4}| [A-Z]{3}.*' -%}
{%- set digits = '^(?:[A-Z]{1,2} (?=[0-9]{4}))?([0-9]{3,5})(?:' ~ after ~ ')?$' -%}

with

worded as (
    {{ worded_values('postcode', replace_matches('given_value', '[.,]0$', '')) }}
),

-- A spreadsheet drops leading zeros. Most codes are whole, and skip the costly expression.
codes as (
    select
        given_value,
        case
            when {{ matches('text', '^[0-9]{5}(?: [0-9]{4})?$') }} then left(text, 5)
            else coalesce(lpad({{ first_group('text', digits) }}, 5, '0'), {{ glued('text') }})
        end as code
    from worded
    where not {{ matches('text', '^(?:[0 ]+|9{5}[9 ]*)$') }}
)

{{ code_values('codes', 'left(code, greatest(length(code) - 2, 1))') }}
