{#
    The first number in a text, however it is written: $1,028.53 or 1 028,53 €. A single comma before three
    digits sets off thousands, unless `has_thousands` is false; before any other count it is the decimal mark.
#}
{% macro number_in(text, has_thousands=true) -%}
    {%- set written = first_group(replace_matches(text, "(?<=[0-9])[ \\u00a0\\u202f''](?=[0-9]{3})", ''), '-?[.,]?[0-9][0-9.,]{0,30}') -%}
    {%- set ungrouped = replace_matches(written, '(?<=[0-9])(?<!^0)(?<!^-0),(?=[0-9]{3}(?![0-9]))|[.](?=[0-9]{3}[.,][0-9])|(?<=[.][0-9]{3})[.](?=[0-9]{3}$)', '') -%}
    cast({{ first_group("replace(" ~ (ungrouped if has_thousands else written) ~ ", ',', '.')", '^-?[0-9]*[.]?[0-9]+') }} as float8)
{%- endmacro %}


{# Decimal degrees, below zero if they end with this point of the compass. #}
{% macro degrees(text, negative) -%}
    {{ number_in(text, has_thousands=false) }} * case when {{ matches(text, negative ~ '$') }} then -1 else 1 end
{%- endmacro %}
