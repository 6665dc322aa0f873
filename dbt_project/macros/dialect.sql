{#
    Everything that differs between engines, with Postgres's way. Spark's is in spark.sql.

    Patterns are written as for Postgres, which takes the longest of several alternatives. Spark takes the first, so
    the longer must come first.
#}

{% macro as_text(value) -%}
    {{ adapter.dispatch('as_text', 'onefold')(value) }}
{%- endmacro %}

{% macro postgres__as_text(value) -%}
    cast({{ value }} as text)
{%- endmacro %}


{% macro as_double(value) -%}
    {{ adapter.dispatch('as_double', 'onefold')(value) }}
{%- endmacro %}

{% macro postgres__as_double(value) -%}
    cast({{ value }} as float8)
{%- endmacro %}


{% macro double_as_text(number) -%}
    {{ adapter.dispatch('double_as_text', 'onefold')(number) }}
{%- endmacro %}

{% macro postgres__double_as_text(number) -%}
    cast({{ number }} as text)
{%- endmacro %}


{# Of two integers, rounded towards zero. #}
{% macro quotient(dividend, divisor) -%}
    {{ adapter.dispatch('quotient', 'onefold')(dividend, divisor) }}
{%- endmacro %}

{% macro postgres__quotient(dividend, divisor) -%}
    {{ dividend }} / {{ divisor }}
{%- endmacro %}


{% macro days_between(earlier, later) -%}
    {{ adapter.dispatch('days_between', 'onefold')(earlier, later) }}
{%- endmacro %}

{% macro postgres__days_between(earlier, later) -%}
    {{ later }} - {{ earlier }}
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
        from (select unnest(string_to_array({{ text }}, ' ')) as word) as words
    ), ' ')
{%- endmacro %}


{# A row for each. #}
{% macro first_words(text, count) -%}
    {{ adapter.dispatch('first_words', 'onefold')(text, count) }}
{%- endmacro %}

{% macro postgres__first_words(text, count) -%}
    unnest((string_to_array({{ text }}, ' '))[1:{{ count }}])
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


{# Other letters stay as they are, as in the collation "C". #}
{% macro ascii_lower(text) -%}
    {{ adapter.dispatch('ascii_lower', 'onefold')(text) }}
{%- endmacro %}

{% macro postgres__ascii_lower(text) -%}
    lower({{ text }})
{%- endmacro %}


{% macro ascii_upper(text) -%}
    {{ adapter.dispatch('ascii_upper', 'onefold')(text) }}
{%- endmacro %}

{% macro postgres__ascii_upper(text) -%}
    upper({{ text }})
{%- endmacro %}


{# Follows a relation and a comma: a row for each number from 0. #}
{% macro positions(last, name) -%}
    {{ adapter.dispatch('positions', 'onefold')(last, name) }}
{%- endmacro %}

{% macro postgres__positions(last, name) -%}
    generate_series(0, {{ last }}) as {{ name }}
{%- endmacro %}


{# A number of its own for each row, above `highest` if that is given. There may be gaps. #}
{% macro row_id(highest) -%}
    {{ adapter.dispatch('row_id', 'onefold')(highest) }}
{%- endmacro %}

{% macro postgres__row_id(highest) -%}
    cast(row_number() over (){{ ' + ' ~ highest if highest }} as integer)
{%- endmacro %}


{# A pre-hook. Several columns are in brackets. #}
{% macro delete_where_in(table, columns, query) -%}
    {{ adapter.dispatch('delete_where_in', 'onefold')(table, columns, query) }}
{%- endmacro %}

{% macro postgres__delete_where_in(table, columns, query) -%}
    delete from {{ table }} where {{ columns }} in ({{ query }})
{%- endmacro %}


{# A test that is settled once for each table of a union, where `column` is a constant. #}
{% macro is_among_few(column, query) -%}
    {{ adapter.dispatch('is_among_few', 'onefold')(column, query) }}
{%- endmacro %}

{% macro postgres__is_among_few(column, query) -%}
    {{ column }} = any(array({{ query }}))
{%- endmacro %}


{# The same as `in`, for a query of bigints. Its model needs the pre-hook `allow_lists`. #}
{% macro is_listed(number, query) -%}
    {{ adapter.dispatch('is_listed', 'onefold')(number, query) }}
{%- endmacro %}

{% macro postgres__is_listed(number, query) -%}
    {{ number }} = any("{{ schema }}".listed($query${{ query }}$query$))
{%- endmacro %}


{# The planner calls an immutable function itself, and probes the list in half the time that a subquery takes. #}
{% macro allow_lists() -%}
    {{ adapter.dispatch('allow_lists', 'onefold')() }}
{%- endmacro %}

{% macro postgres__allow_lists() -%}
    create or replace function "{{ schema }}".listed(query text, out list bigint[]) immutable parallel safe
    language plpgsql as $$ begin execute 'select array(' || query || ')' into list; end $$
{%- endmacro %}


{# Ends a query whose columns are costly, lest the planner compute them again wherever they are used. #}
{% macro computed_once() -%}
    {{ adapter.dispatch('computed_once', 'onefold')() }}
{%- endmacro %}

{% macro postgres__computed_once() -%}
    offset 0
{%- endmacro %}


{# Follows the `as` of a CTE that the planner should compute by itself. #}
{% macro stored_cte() -%}
    {{ adapter.dispatch('stored_cte', 'onefold')() }}
{%- endmacro %}

{% macro postgres__stored_cte() -%}
    materialized
{%- endmacro %}


{# Follows the `as` of a CTE that each use should read for itself. #}
{% macro inlined_cte() -%}
    {{ adapter.dispatch('inlined_cte', 'onefold')() }}
{%- endmacro %}

{% macro postgres__inlined_cte() -%}
    not materialized
{%- endmacro %}


{# Ends a query that is then grouped by a column of nearly distinct values. #}
{% macro sorted_for_grouping(column) -%}
    {{ adapter.dispatch('sorted_for_grouping', 'onefold')(column) }}
{%- endmacro %}

{% macro postgres__sorted_for_grouping(column) -%}
    order by {{ column }} offset 0
{%- endmacro %}


{# A condition that a later join implies. #}
{% macro early_filter(condition) -%}
    {{ adapter.dispatch('early_filter', 'onefold')(condition) }}
{%- endmacro %}

{% macro postgres__early_filter(condition) -%}
    {{ condition }}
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
