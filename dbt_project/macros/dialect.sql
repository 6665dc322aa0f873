{# Everything that is particular to Postgres. #}

{% macro hash_key(text) -%}
    {{ adapter.dispatch('hash_key', 'onefold')(text) }}
{%- endmacro %}

{% macro postgres__hash_key(text) -%}
    hashtext(nullif({{ text }}, ''))
{%- endmacro %}


{% macro matches(text, pattern) -%}
    {{ adapter.dispatch('matches', 'onefold')(text, pattern) }}
{%- endmacro %}

{% macro postgres__matches(text, pattern) -%}
    ({{ text }} ~ '{{ pattern }}')
{%- endmacro %}


{% macro replace_matches(text, pattern, by) -%}
    {{ adapter.dispatch('replace_matches', 'onefold')(text, pattern, by) }}
{%- endmacro %}

{% macro postgres__replace_matches(text, pattern, by) -%}
    regexp_replace({{ text }}, '{{ pattern }}', '{{ by }}', 'g')
{%- endmacro %}


{% macro replace_first(text, pattern) -%}
    {{ adapter.dispatch('replace_first', 'onefold')(text, pattern) }}
{%- endmacro %}

{% macro postgres__replace_first(text, pattern) -%}
    regexp_replace({{ text }}, '{{ pattern }}', '')
{%- endmacro %}


{% macro replace_words(text, replacements) -%}
    {{ adapter.dispatch('replace_words', 'onefold')(text, replacements) }}
{%- endmacro %}

{% macro postgres__replace_words(text, replacements) -%}
    array_to_string(array(
        select coalesce(cast('{{ replacements | tojson }}' as jsonb) ->> word, word)
        from unnest(string_to_array({{ text }}, ' ')) as word
    ), ' ')
{%- endmacro %}


{# A row for each. #}
{% macro first_words(text, count) -%}
    {{ adapter.dispatch('first_words', 'onefold')(text, count) }}
{%- endmacro %}

{% macro postgres__first_words(text, count) -%}
    unnest((string_to_array({{ text }}, ' '))[1:{{ count }}])
{%- endmacro %}


{% macro hash_of_keys(keys) -%}
    {{ adapter.dispatch('hash_of_keys', 'onefold')(keys) }}
{%- endmacro %}

{% macro postgres__hash_of_keys(keys) -%}
    hash_record_extended(row({{ keys | join(', ') }}), 0)
{%- endmacro %}


{% macro first_group(text, pattern) -%}
    {{ adapter.dispatch('first_group', 'onefold')(text, pattern) }}
{%- endmacro %}

{% macro postgres__first_group(text, pattern) -%}
    substring({{ text }} from '{{ pattern }}')
{%- endmacro %}


{# Upper case, with each accent split from its letter. #}
{% macro decomposed_upper(text) -%}
    {{ adapter.dispatch('decomposed_upper', 'onefold')(text) }}
{%- endmacro %}

{% macro postgres__decomposed_upper(text) -%}
    upper(normalize({{ text }}, nfkd) collate "default") collate "C"
{%- endmacro %}


{% macro positions(last) -%}
    {{ adapter.dispatch('positions', 'onefold')(last) }}
{%- endmacro %}

{% macro postgres__positions(last) -%}
    generate_series(0, {{ last }})
{%- endmacro %}


{# A test that is settled once for each table of a union, where `column` is a constant. #}
{% macro is_among_few(column, query) -%}
    {{ adapter.dispatch('is_among_few', 'onefold')(column, query) }}
{%- endmacro %}

{% macro postgres__is_among_few(column, query) -%}
    {{ column }} = any(array({{ query }}))
{%- endmacro %}


{# Ends a query whose columns are costly, lest the planner compute them again wherever they are used. #}
{% macro computed_once() -%}
    {{ adapter.dispatch('computed_once', 'onefold')() }}
{%- endmacro %}

{% macro postgres__computed_once() -%}
    offset 0
{%- endmacro %}


{#
    A pre-hook. Each worker takes whole joins, in pieces that fit the processor's cache: a third quicker than one
    large hash table, in far less memory. The table that `not in` reads must still fit.
#}
{% macro join_in_small_pieces(excluded) -%}
    {{ adapter.dispatch('join_in_small_pieces', 'onefold')(excluded) }}
{%- endmacro %}

{% macro postgres__join_in_small_pieces(excluded) -%}
    select
        set_config('work_mem', greatest(2048, count(*) / 8)::text, true),
        set_config('enable_parallel_hash', 'off', true),
        {#- One table of the union that is too small to share would keep all of it to one process. #}
        set_config('min_parallel_table_scan_size', '0', true)
    from {{ excluded }}
{%- endmacro %}


{# For one of two models that are built at the same time. #}
{% macro share_out_if_large() -%}
    {{ share_out('400MB') }}
{%- endmacro %}


{# A pre-hook: every core reads the tables of this size or more, however many rows the workers must hand on. #}
{% macro share_out(least='8MB') -%}
    {{ adapter.dispatch('share_out', 'onefold')(least) }}
{%- endmacro %}

{% macro postgres__share_out(least) -%}
    set local min_parallel_table_scan_size = '{{ least }}'; set local parallel_tuple_cost = 0
{%- endmacro %}
