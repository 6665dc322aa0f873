{# A date's numbers and month name, one space apart: "le 1er mars 1935" and "1MARS1935" give 1 MARS 1935. #}
{% macro date_words(text) -%}
    {%- set fillers = [
        'LE', 'OF', 'LUNDI', 'MARDI', 'MERCREDI', 'JEUDI', 'VENDREDI', 'SAMEDI', 'DIMANCHE',
        '(?:MON|TUES?|WED|WEDNES|THU|THURS|FRI|SAT|SATUR|SUN)(?:DAY)?',
    ] -%}
    {%- set without_time_or_ordinal = replace_matches(words(text), '(?<=[0-9])(?:T[0-9].*|ER|ST|ND|RD|TH)', '') -%}
    {%- set month_apart = replace_matches(without_time_or_ordinal, '([0-9]) ?([A-Z]{3,}) ?([0-9])', '\\1 \\2 \\3') -%}
    {{ without_words(month_apart, fillers) }}
{%- endmacro %}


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
