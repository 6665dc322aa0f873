{{ config(materialized='incremental') }}

{#- A spreadsheet may add ".0" to a number. -#}
{%- set as_typed = replace_matches('given_value', '(?<=^[0-9]+)[.,]0$', '') -%}

with

-- Spacing, punctuation, letter case and leading zeros do not count. All zeros or all nines is a placeholder.
codes as (
    select
        given_value,
        case
            when not {{ is_rounded_off('given_value') }} then trim(leading '0' from {{ glued('text') }})
        end as code
    from ({{ worded_values('identifier', as_typed) }}) as worded
    where not {{ matches(glued('text'), '^(?:0+|9{8,})$') }}
)

{{ code_values('codes') }}
