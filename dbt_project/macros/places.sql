{# A town's words as people abbreviate them, without its article. `text` has been through words(). #}
{% macro town_name(text) -%}
    {%- set short = replace_each("' ' || " ~ text ~ " || ' '", {
        ' SAINT ': ' ST ', ' SAINTE ': ' STE ', ' SUR ': ' S ', ' SOUS ': ' S ', ' SS ': ' S ',
    }) -%}
    trim({{ replace_matches(short, '^ (?:LES?|LA|L|DEPARTEMENT D[EU]?) | (?:LES?|LA|L) $', '') }})
{%- endmacro %}


{# A district's number from its Roman numeral, such as XIV or XIVE. Null for any other word. #}
{% macro roman_number(word) -%}
    {%- set units = ['', 'I', 'II', 'III', 'IV', 'V', 'VI', 'VII', 'VIII', 'IX'] -%}
    case {{ replace_matches(word, '(?:E|ER|EME)$', '') }}
        {%- for number in range(1, 21) %}
        when '{{ 'X' * (number // 10) ~ units[number % 10] }}' then '{{ number }}'
        {%- endfor %}
    end
{%- endmacro %}


{# The department of a commune code or postcode. Corsica is one, as it was before 1976. #}
{% macro department_of(code) -%}
    case
        when left({{ code }}, 2) in ('2A', '2B') then '20'
        when {{ code }} in ('97', '98') then null {#- overseas, without saying where #}
        when left({{ code }}, 2) in ('97', '98') then left({{ code }}, 3)
        when left({{ code }}, 2) not in ('', '00', '99') then left({{ code }}, 2)
    end
{%- endmacro %}


{#
    The spelling itself, and with each one letter left out. Two spellings within an edit of each other
    have one of these in common, so an equality join finds them. A long name cut short keeps its start.
#}
{% macro misspellings(relation, columns) -%}
    select
        {{ columns | join(', ') }},
        case
            when place_in_name = 0 then left(spelling, 14)
            else left(spelling, place_in_name - 1) || substr(spelling, place_in_name + 1)
        end as variant
    from {{ relation }}, {{ positions('least(length(spelling), 30)', 'place_in_name') }}
    where length(spelling) >= 5
    union all
    select {{ columns | join(', ') }}, spelling as variant from {{ relation }} where length(spelling) >= 4
{%- endmacro %}
