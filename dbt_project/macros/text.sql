{% macro hash_key(text) -%}
    hashtext(nullif({{ text }}, ''))
{%- endmacro %}


{% macro replace_each(text, replacements) -%}
    {{ 'replace(' * replacements | length }}{{ text }}
    {%- for old, new in replacements.items() %}, '{{ old }}', '{{ new }}'){% endfor %}
{%- endmacro %}


{# Removes or replaces a costly pattern, which no text can match unless it holds one of these pieces. #}
{% macro replace_rare(text, pieces, pattern, by='') -%}
    case
        when {% for piece in pieces %}{{ text }} like '%{{ piece }}%'{{ ' or ' if not loop.last }}{% endfor %}
            then {{ replace_matches(text, pattern, by) }}
        else {{ text }}
    end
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


{# The text without any of these whole words. In reverse order, S A R L comes before S A. #}
{% macro without_words(text, unwanted) -%}
    {%- set pattern = '(?:^| )(?:(?:' ~ unwanted | sort(reverse=true) | join('|') ~ ')(?: |$))+' -%}
    trim({{ replace_matches(text, pattern, ' ') }})
{%- endmacro %}


{% macro stands_for_unknown(text) -%}
    {{ text }} in (
        '', 'X', 'XX', 'XXX', 'XXXX', 'XXXXX', 'N A', 'N C', 'INCONNU', 'INCONNUE', 'UNKNOWN', 'NON RENSEIGNE',
        'NON RENSEIGNEE', 'SANS NOM', 'SANS PRENOM', 'SNP', 'COMMUNE FICTIVE', 'COMMUNE INCONNUE', 'INCONNU E',
        'NON RENSEIGNE E', 'NON COMMUNIQUE', 'NON COMMUNIQUEE', 'NON CONNU', 'NON CONNUE', 'NON DISPONIBLE',
        'NON PRECISE', 'NON PRECISEE', 'NON DEFINI', 'NON APPLICABLE', 'INDETERMINE', 'INDETERMINEE', 'SANS OBJET',
        'MANQUANT', 'AUCUNE', 'NOT AVAILABLE', 'NOT APPLICABLE', 'NOT KNOWN', 'NOT PROVIDED',
        'NOT SPECIFIED', 'UNSPECIFIED', 'UNDEFINED', 'MISSING'
    )
{%- endmacro %}


{# For any type but a name, which may be Null or Na. `text` has been through words(). #}
{% macro stands_for_blank(text) -%}
    ({{ stands_for_unknown(text) }} or {{ text }} in (
        'NULL', 'NA', 'NAN', 'NONE', 'NIL', 'NEANT', 'VIDE', 'N D', 'N R', 'UNBEKANNT', 'KEINE ANGABE'
    ))
{%- endmacro %}


{# The same, where no real value is so short: NC may be "non communiqué", and Postgres writes \N. #}
{% macro is_short_for_blank(text) -%}
    ({{ stands_for_blank(text) }} or {{ text }} in ('NC', 'ND', 'NR', 'N', 'NAT'))
{%- endmacro %}


{# The distinct values of a type of one part, each with its words as `text`, less those that mean a blank. #}
{% macro worded_values(type, cleaned='given_value') -%}
    select * from (
        select given_value, {{ words(cleaned) }} as text
        from ({{ distinct_values(type, ['value']) }}) as given
        {{ computed_once() }}
    ) as worded
    where not {{ stands_for_blank('text') }}
{%- endmacro %}


{# Each of these whole words in its short form. A mapping gives, for each short form, the long ones. #}
{% macro abbreviated(text, forms) -%}
    {%- set replacements = {} -%}
    {%- for short, longs in forms.items() %}{% for long in longs.split(', ') -%}
        {%- set _ = replacements.update({long: short}) -%}
    {%- endfor %}{% endfor -%}
    {{ replace_words(text, replacements) }}
{%- endmacro %}


{# The columns that every type's values have. #}
{% macro value_columns() -%}
    {{ next_value_id() }} as value_id,
    {{ batch() }} as batch
{%- endmacro %}


{# A type that is compared as a short code, and perhaps by a part of it. `codes` has `given_value` and `code`. #}
{% macro code_values(codes, part=none) -%}
    select
        given_value,
        code,
        {{ value_columns() }},
        {{ hash_key('code') }} as code_key,
        {{ hash_key(part) if part else 'cast(null as integer)' }} as part_key
    from {{ codes }}
{%- endmacro %}
