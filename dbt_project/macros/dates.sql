{# A date's numbers and month name, one space apart: "le 1er mars 1935" and "1MARS1935" give 1 MARS 1935. #}
{% macro date_words(text) -%}
    {%- set fillers = [
        'LE', 'EN', 'VERS', 'THE', 'OF', 'CIRCA', '(?:LUN|JEU)(?:DI)?', 'MER(?:CREDI)?', 'VEN(?:DREDI)?',
        'SAM(?:EDI)?', 'DIM(?:ANCHE)?', 'MARDI', 'MAR(?= [0-9]{1,2} (?:[A-Z]+|[0-9]{1,2}) [0-9])',
        '(?:MON|TUES?|WED|WEDNES|THU|THURS|FRI|SAT|SATUR|SUN)(?:DAY)?',
    ] -%}
    {#- Java puts the time and its zone before the year. -#}
    {%- set without_clock = replace_matches(text, ' [0-9]{1,2}[:hH][0-9]{2}(?::[0-9]{2})?(?: [A-Z]{2,4})?', '') -%}
    {%- set without_time_or_ordinal = replace_matches(words(without_clock), '(?<=[0-9])(?:T[0-9].*|ER|ST|ND|RD|TH)', '') -%}
    {%- set month_apart = replace_matches(without_time_or_ordinal, '([0-9]) ?([A-Z]{3,}) ?([0-9])', '\\1 \\2 \\3') -%}
    {{ without_words(month_apart, fillers) }}
{%- endmacro %}


{#
    The date that a spreadsheet's serial number stands for, or null. 1935 is always a year, and not 18 April 1905.
    Other numbers of up to four digits are dates only in a column of serial numbers.
#}
{% macro serial_date(text, style) -%}
    {%- set days = 'cast(' ~ first_group(text, '^[0-9]+') ~ ' as integer)' -%}
    case
        when position('/' in {{ text }}) > 0 then null
        when not {{ matches(text, '^(?:[1-9][0-9]{2,4}(?:[.,][0-9]+)?|[6-9][0-9])$') }} or {{ style }} like '%six' then null
        when {{ days }} between 1900 and 2099 then null
        when {{ days }} >= case when {{ style }} like '%serial' then 61 else 10000 end
            then {{ as_text('make_date(1899, 12, 30) + ' ~ days) }}
    end
{%- endmacro %}


{# A month's number from its French or English name; anything else is returned as it is. #}
{% macro month_number(word) -%}
    case
        when {{ word }} < 'A' then {{ word }}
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
