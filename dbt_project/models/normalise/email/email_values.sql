{{ config(materialized='incremental') }}

{#- Of several addresses, the first. What follows a plus sign is a label on the same mailbox. -#}
{%- set around = '^mailto:|^[^<]*<(?=[^>]*@)|>.*|(?<=@[^@]+)[;,/][^@]*@.*|[.;,]+$' -%}
{%- set unwanted = around ~ '|(?<=.)[+][^@]*(?=@)|[ \\u0300-\\u036f]' -%}
{%- set placeholder = '^(?:none|null|unknown|inconnu|no.?e?mail|no.?reply|pas.?de.?mail)@' -%}

with

cleaned as (
    select
        given_value,
        {{ replace_matches('lower(' ~ decomposed_upper('given_value') ~ ')', unwanted, '') }} as code
    from ({{ worded_values('email') }}) as worded
    {{ computed_once() }}
),

-- A mistyped address may have lost its @ or its point. With neither, it is a remark.
codes as (
    select
        given_value,
        case when {{ matches('code', '[@.]') }} then code end as code
    from cleaned
    where not {{ matches('code', placeholder) }}
)

{{ code_values('codes', "replace(split_part(code, '@', 1), '.', '')") }}
