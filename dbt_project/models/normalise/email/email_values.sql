{{ config(materialized='incremental') }}

{#- Of several addresses, the first. What follows a plus sign is a label on the same mailbox. -#}
{%- set around = '>.*|^[^<]*<(?=[^>]*@)|^mailto:|(?<=@[^@]+)[;,/][^@]*@.*|[.;,]+$' -%}
{%- set unwanted = around ~ '|(?<=.)[+][^@]*(?=@)|[ \\u0300-\\u036f]' -%}
{%- set placeholder = '^(?:none|null|unknown|inconnu|no.?e?mail|no.?reply|pas.?de.?mail)@' -%}

with

-- Most are plain, and skip the costly expressions.
marked as (
    select
        given_value,
        {{ matches('given_value', '^[A-Za-z0-9._-]+@[A-Za-z0-9-]+[.][A-Za-z0-9.-]*[A-Za-z]$') }} as is_plain
    from ({{ distinct_values('email', ['value']) }}) as given
    {{ computed_once() }}
),

cleaned as (
    select
        given_value,
        case when not is_plain then {{ words('given_value') }} end as text,
        case
            when is_plain then lower(given_value)
            else {{ replace_matches(ascii_lower(decomposed_upper('given_value')), unwanted, '') }}
        end as code
    from marked
    {{ computed_once() }}
),

-- A mistyped address may have lost its @ or its point. With neither, it is a remark.
codes as (
    select
        given_value,
        case when code like '%@%' or code like '%.%' then code end as code
    from cleaned
    where (text is null or not {{ stands_for_blank('text') }}) and not {{ matches('code', placeholder) }}
    {{ computed_once() }}
)

{{ code_values('codes', "replace(split_part(code, '@', 1), '.', '')") }}
