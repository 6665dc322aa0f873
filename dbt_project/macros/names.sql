{% macro without_title(name) -%}
    case
        when split_part({{ name }}, ' ', 1) in (
            'MR', 'MRS', 'MME', 'MLLE', 'MELLE', 'MONSIEUR', 'MADAME', 'MADEMOISELLE', 'DR'
        ) then substr({{ name }}, position(' ' in {{ name }}) + 1)
        else {{ name }}
    end
{%- endmacro %}


{# A phonetic key for French: one letter for each sound, and no silent ending. #}
{% macro sound(name) -%}
    {%- set spelt = replace_each(glued(name), {
        'PH': 'F', 'SCH': '1', 'SH': '1', 'CH': '1', 'Y': 'I', 'CE': 'SE', 'CI': 'SI', 'QU': 'K',
        'JEA': 'JA', 'EAU': 'O', 'AU': 'O', 'AIN': 'IN', 'EIN': 'IN',
    }) -%}
    {%- set single = replace_each("translate(" ~ spelt ~ ", 'CQWZH', 'KKVS')", {
        'KK': 'K', 'LL': 'L', 'MM': 'M', 'NN': 'N', 'PP': 'P', 'RR': 'R', 'SS': 'S', 'TT': 'T', 'FF': 'F',
    }) -%}
    {{ replace_matches(single, '(?:[DT]|E)?[SX]?$', '') }}
{%- endmacro %}


{# A misspelt name nearly always keeps its first two letters or its last two. #}
{% macro end_keys(name) -%}
    {{ hash_key('left(' ~ name ~ ', 2)') }} as head_key,
    {{ hash_key('right(' ~ name ~ ', 2)') }} as tail_key
{%- endmacro %}
