{# A month's number from its French or English name; anything else is returned as it is. #}
{% macro month_number(word) -%}
    case
        {%- for start in ['JAN', 'FE', 'MAR', 'AVR|APR', 'MAI|MAY', 'JUIN|JUN', 'JUIL|JUL', 'AOU|AUG', 'SEP', 'OCT', 'NOV', 'DEC'] %}
        when {% for prefix in start.split('|') %}{{ word }} like '{{ prefix }}%'{{ ' or ' if not loop.last }}{% endfor %}
            then '{{ loop.index }}'
        {%- endfor %}
        else {{ word }}
    end
{%- endmacro %}


{# A piece of a date: its number, null where it is unknown (00, XX), and -1 where it is not a number. #}
{% macro date_piece(word) -%}
    case
        when trim(translate({{ word }}, '0X', '  ')) = '' then null
        when {{ matches(word, '^[0-9]{1,4}$') }} then cast({{ word }} as integer)
        else -1
    end
{%- endmacro %}
