{{ config(materialized='incremental') }}

{%- set extension = '(?<=[0-9])[ ,(]*(?:EXT|X|POSTE|#).*|^([0-9]+)[.,]0$' -%}
{#- A slash also sets off an area code, so there must be a whole number on each side of it. -#}
{%- set whole = '(?:[^0-9]*[0-9]){7}' -%}
{%- set first_of_several = '^(' ~ whole ~ '[^/;,]*)(?:[/;,]| OR | OU )' ~ whole -%}
{%- set first = 'coalesce(' ~ first_group('text', first_of_several) ~ ', text)' -%}

with

listed as (
    select
        given_value,
        {{ replace_matches(decomposed_upper('given_value'), extension, '\\1') }} as text
    from ({{ worded_values('phone') }}) as worded
    {{ computed_once() }}
),

digits as (
    select
        given_value,
        ltrim({{ replace_matches(first, '[^0-9]', '') }}, '0') as code
    from listed
    {{ computed_once() }}
),

-- One digit over and over is a placeholder, and so is counting. A North American number may lead with 1.
codes as (
    select
        given_value,
        case
            when length(code) >= 6 and not {{ is_rounded_off('given_value') }}
                then {{ replace_matches('code', '^1(?=[2-9][0-9]{9}$)', '') }}
        end as code
    from digits
    where
        not {{ matches('code', '^(?:[0-9]?([0-9])\\1{6,}|1234567890?)$') }}
        and not {{ matches('given_value', '^[0 .-]+$') }}
)

{{ code_values('codes', 'right(code, 7)') }}
