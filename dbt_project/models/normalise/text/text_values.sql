{{ config(materialized='incremental') }}

{%- set markup = '</?[A-Za-z][A-Za-z0-9]*(?: [^<>]*=[^<>]*| ?/)?>|™' -%}
{#- The opening of a long text says what it is about. -#}
{%- set opening = replace_matches('left(given_value, 500)', markup, ' ') -%}
{#- 1.5 and 1,5 are one number, and not 15. The Arabic decimal mark outlasts the removal of punctuation. -#}
{%- set decimals = replace_matches(opening, '(?<=[0-9])(?:[.](?=[0-9])|,(?=[0-9]{1,2}(?![0-9])))', '٫') -%}
{#- A model number is one word however it is punctuated: DCM-202, DCM202. -#}
{%- set unpunctuated = replace_matches(decimals, "(?<=[[:alnum:]])[-/.''’](?=[[:alnum:]])", '') -%}

select
    given_value,
    replace(text, '٫', '.') as text,
    {{ value_columns() }},
    {{ hash_key(glued('text')) }} as text_key
from ({{ worded_values('text', unpunctuated) }}) as worded
