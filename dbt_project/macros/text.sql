{% macro replace_each(text, replacements) -%}
    {{ 'replace(' * replacements | length }}{{ text }}
    {%- for old, new in replacements.items() %}, '{{ old }}', '{{ new }}'){% endfor %}
{%- endmacro %}


{% macro glued(text) -%}
    replace({{ text }}, ' ', '')
{%- endmacro %}


{#
    Upper-case words without accents or punctuation, one space apart. Other scripts keep their letters.
    Most values need only upper(), and skip the regular expressions.
#}
{% macro words(text) -%}
    {%- set letters = "translate(" ~ decomposed_upper(text) ~ ", 'ØøŁłĐđÐðıŒœÆæ', 'OOLLDDDDIŒŒÆÆ')" -%}
    {%- set spelt_out = replace_each(letters, {'Œ': 'OE', 'Æ': 'AE', 'ß': 'SS'}) -%}
    {%- set unmarked = replace_matches(spelt_out, '[\\u0300-\\u036f\\u00ad\\u200b-\\u200d\\ufeff\\ufffd]', '') -%}
    {%- set punctuation = '[\\u0001-/:-@\\[-`{-\\u00bf\\u02b9-\\u02bf\\u2000-\\u206f\\u3000-\\u303f]+' -%}
    case
        when {{ matches(text, '^[A-Za-z0-9]+(?:[ -][A-Za-z0-9]+)*$') }} then replace(upper({{ text }}), '-', ' ')
        else trim({{ replace_matches(unmarked, punctuation, ' ') }})
    end
{%- endmacro %}


{# The text without any of these whole words. #}
{% macro without_words(text, unwanted) -%}
    {%- set pattern = '(?:^| )(?:(?:' ~ unwanted | join('|') ~ ')(?: |$))+' -%}
    trim({{ replace_matches(text, pattern, ' ') }})
{%- endmacro %}


{% macro stands_for_unknown(text) -%}
    {{ text }} in (
        '', 'X', 'XX', 'XXX', 'XXXX', 'XXXXX', 'N A', 'N C', 'INCONNU', 'INCONNUE', 'UNKNOWN', 'NON RENSEIGNE',
        'NON RENSEIGNEE', 'SANS NOM', 'SANS PRENOM', 'SNP', 'COMMUNE FICTIVE', 'COMMUNE INCONNUE'
    )
{%- endmacro %}
