{{ config(materialized='incremental') }}

{%- set extension = '(?<=[0-9])[ ,(]*(?:EXT|X|POSTE|#).*|^([0-9]+)[.,]0$' -%}
{#- A slash also sets off an area code, so there must be a whole number on each side of it. -#}
{%- set whole = '(?:[^0-9]*[0-9]){7}' -%}
{%- set first_of_several = '^(' ~ whole ~ '[^/;,]*)(?:[/;,]| OR | OU )' ~ whole -%}
{%- set first = 'coalesce(' ~ first_group('text', first_of_several) ~ ', text)' -%}
{%- set placeholder = '^(?:[0-9]?(?:' ~ range(10) | join('{7,}|') ~ '{7,})|1234567890?)$' -%}

with

-- Most are one number with some marks between its digits, and skip the costly expressions.
marked as (
    select
        given_value,
        {{ matches('given_value', '^[0-9 ().+-]*[1-9][0-9 ().+-]*[0-9]{2}$') }} as is_plain
    from ({{ distinct_values('phone', ['value']) }}) as given
    {{ computed_once() }}
),

listed as (
    select
        given_value,
        {{ words('given_value') }} as said,
        {{ replace_matches(decomposed_upper('given_value'), extension, '\\1') }} as text
    from marked
    where not is_plain
    {{ computed_once() }}
),

digits as (
    select
        given_value,
        trim(leading '0' from translate(given_value, ' ().+-', '')) as code,
        false as is_rounded_off
    from marked
    where is_plain
    union all
    select
        given_value,
        trim(leading '0' from {{ replace_matches(first, '[^0-9]', '') }}) as code,
        {{ is_rounded_off('given_value') }} as is_rounded_off
    from listed
    where not {{ stands_for_blank('said') }} and not {{ matches('given_value', '^[0 .-]+$') }}
),

-- One digit over and over is a placeholder, and so is counting. A North American number may lead with 1.
codes as (
    select
        given_value,
        case
            when length(code) < 6 or is_rounded_off then null
            when length(code) = 11 and {{ matches('code', '^1[2-9]') }} then substr(code, 2)
            else code
        end as code
    from digits
    where not {{ matches('code', placeholder) }}
    {{ computed_once() }}
)

{{ code_values('codes', 'right(code, 7)') }}
