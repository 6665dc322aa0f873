{{ config(materialized='incremental') }}

{%- set markup = '</?[A-Za-z][A-Za-z0-9]*(?: [^<>]*=[^<>]*| ?/)?>|™' -%}
{#- The opening of a long text says what it is about. -#}
{%- set opening = replace_matches('left(given_value, 500)', markup, ' ') -%}
{#- A model number is one word however it is punctuated: DCM-202, DCM202. But 1.5, like 1,5, is not 15. -#}
{%- set decimals_apart = replace_matches(opening, '(?<=[0-9])[.](?=[0-9])', ' ') -%}
{%- set unpunctuated = replace_matches(decimals_apart, "(?<=[[:alnum:]])[-/.''’](?=[[:alnum:]])", '') -%}

select
    given_value,
    text,
    {{ value_columns() }},
    {{ hash_key(glued('text')) }} as text_key
from ({{ worded_values('text', unpunctuated) }}) as worded
