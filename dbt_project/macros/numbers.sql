{# A spreadsheet shows a long number as 3.36123E+10, and saves it so. The digits that it drops are lost. #}
{% macro is_rounded_off(text) -%}
    {{ matches(text, '^[0-9](?:[.,][0-9]+)?[eE][+][0-9]+$') }}
{%- endmacro %}


{# Digits with one decimal mark at most, and perhaps an exponent. Null if they are not, or would overflow. #}
{% macro as_float(text) -%}
    {%- set pattern = '^(?:[0-9]{1,30}(?:[.][0-9]{1,60})?|[.][0-9]{1,60})(?:[eE][-+]?[0-9]{1,2})?$' -%}
    {{ as_double(first_group("replace(" ~ text ~ ", ',', '.')", pattern)) }}
{%- endmacro %}


{# From -48.857, 48,857 S or 48°51'24"S. `negative` matches the point of the compass that is below zero. #}
{% macro degrees(text, negative) -%}
    {%- set number = '[0-9]+(?:[.,][0-9]+)?' -%}
    (
        {{ as_float(first_group(text, '[.]?' ~ number ~ '(?:[eE]-[0-9]+)?')) }}
        + coalesce({{ as_float(first_group(text, '[°º] *(' ~ number ~ ')')) }}, 0) / 60
        + coalesce({{ as_float(first_group(text, "[''’′] *(" ~ number ~ ')')) }}, 0) / 3600
    ) * case when {{ matches(text, '^[-−]|^' ~ negative ~ '|' ~ negative ~ '$') }} then -1 else 1 end + 0
{%- endmacro %}
