{{ config(materialized='incremental') }}

{#- A country's letters and a ZIP code's last four digits are optional, and a spreadsheet may add ".0". -#}
{%- set optional = '^[A-Z]{1,2}-|(?<=[0-9]{5})-[0-9]{4}$|[.]0$' -%}

with


worded as (
    {{ worded_values('postcode', replace_matches('given_value', optional, '')) }}
),

-- A spreadsheet drops a leading zero.
codes as (
    select
        given_value,
        case when {{ matches('text', '^[0-9]{4}$') }} then '0' || text else {{ glued('text') }} end as code
    from worded
    where trim(translate(text, '09', '  ')) != ''
)

{{ code_values('codes', 'left(code, greatest(length(code) - 2, 1))') }}
