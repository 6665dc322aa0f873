{{ config(materialized='incremental') }}

with

-- Spacing, punctuation, letter case and leading zeros do not count.
codes as (
    select
        given_value,
        nullif(ltrim({{ glued('text') }}, '0'), '') as code
    from ({{ worded_values('identifier', replace_matches('given_value', '[.]0$', '')) }}) as worded
)

{{ code_values('codes') }}
