{{ config(materialized='incremental') }}

{%- set markup = '</?[A-Za-z][A-Za-z0-9]*(?: [^<>]*=[^<>]*| ?/)?>|™' -%}
{#- The opening of a long text says what it is about. -#}
{%- set opening = replace_matches('left(given_value, 500)', markup, ' ') -%}
{#- A model number is one word however it is punctuated: DCM-202, DCM202. -#}
{%- set unpunctuated = replace_matches(opening, "(?<=[[:alnum:]])[-/.''’](?=[[:alnum:]])", '') -%}

select
    given_value,
    text,
    {{ value_columns() }},
    {{ hash_key(glued('text')) }} as text_key
from ({{ worded_values('text', unpunctuated) }}) as worded
