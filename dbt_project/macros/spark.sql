{# Spark's side of dialect.sql. The functions that Spark lacks, and its settings, are in onefold.spark.functions. #}

{% macro spark__as_text(value) -%}
    cast({{ value }} as string)
{%- endmacro %}


{% macro spark__as_double(value) -%}
    cast({{ value }} as double)
{%- endmacro %}


{% macro spark__double_as_text(number) -%}
    float8out({{ number }})
{%- endmacro %}


{% macro spark__quotient(dividend, divisor) -%}
    {{ dividend }} div {{ divisor }}
{%- endmacro %}


{% macro spark__days_between(earlier, later) -%}
    datediff({{ later }}, {{ earlier }})
{%- endmacro %}


{#
    A pattern of Postgres's as a literal for Java, where `.` would stop at a line break, `$` would match before a
    last one, and a look-behind must have a limit. Classes are ASCII, as in the collation "C".
#}
{% macro java_pattern(pattern) -%}
    {%- set ended = modules.re.sub('[$](?![^[]*])', '\\\\z', pattern) -%}
    {%- set starred = modules.re.sub('([(][?]<=[^()]*])[*]', '\\1{0,9999}', ended) -%}
    {%- set limited = modules.re.sub('([(][?]<=[^()]*])[+]', '\\1{1,9999}', starred) -%}
    {%- set classed = limited.replace('[:alpha:]', 'A-Za-z').replace('[:alnum:]', 'A-Za-z0-9') -%}
    '(?s){{ classed.replace('\\m', '(?<!\\w)').replace('\\', '\\\\') }}'
{%- endmacro %}


{% macro spark__matches(text, pattern) -%}
    regexp_like({{ text }}, {{ java_pattern(pattern) }})
{%- endmacro %}


{% macro spark__replace_matches(text, pattern, by) -%}
    regexp_replace({{ text }}, {{ java_pattern(pattern) }}, '{{ by.replace('\\', '$') }}')
{%- endmacro %}


{% macro spark__replace_first(text, pattern) -%}
    array_join(split({{ text }}, {{ java_pattern(pattern) }}, 2), '')
{%- endmacro %}


{% macro spark__replace_words(text, replacements) -%}
    array_join(transform(split({{ text }}, ' '), word -> coalesce(map(
        {%- for old, new in replacements.items() %}'{{ old }}', '{{ new }}'{{ ', ' if not loop.last }}{% endfor -%}
    )[word], word)), ' ')
{%- endmacro %}


{% macro spark__first_words(text, count) -%}
    explode(slice(split(nullif({{ text }}, ''), ' '), 1, {{ count }}))
{%- endmacro %}


{# An empty match would be taken for none. #}
{% macro spark__first_group(text, pattern) -%}
    {%- set has_group = modules.re.search('[(](?![?])(?![^[]*])', pattern) -%}
    nullif(regexp_extract({{ text }}, {{ java_pattern(pattern) }}, {{ 1 if has_group else 0 }}), '')
{%- endmacro %}


{# Java would make two letters of ß. Meanwhile it is ½, which no decomposed text holds. #}
{% macro spark__decomposed_upper(text) -%}
    replace(upper(replace(normalize({{ text }}, 'NFKD'), 'ß', '½')), '½', 'ß')
{%- endmacro %}


{% macro spark__ascii_lower(text) -%}
    translate({{ text }}, 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz')
{%- endmacro %}


{% macro spark__ascii_upper(text) -%}
    translate({{ text }}, 'abcdefghijklmnopqrstuvwxyz', 'ABCDEFGHIJKLMNOPQRSTUVWXYZ')
{%- endmacro %}


{% macro spark__positions(last, name) -%}
    lateral explode(sequence(0, {{ last }})) as positions ({{ name }})
{%- endmacro %}


{# Numbers with no gaps would take every row through one task. #}
{% macro spark__row_id(highest) -%}
    monotonically_increasing_id() + 1{{ ' + ' ~ highest if highest }}
{%- endmacro %}


{# Files never change, so this is a join by which the materialisation leaves the rows out. #}
{% macro spark__delete_where_in(table, columns, query) -%}
    {%- set names = columns.strip('()') -%}
    left anti join ({{ query }}) as outdated ({{ names }}) using ({{ names }})
{%- endmacro %}


{% macro spark__is_among_few(column, query) -%}
    {{ column }} in ({{ query }})
{%- endmacro %}


{% macro spark__is_listed(number, query) -%}
    {{ number }} in ({{ query }})
{%- endmacro %}


{# The optimiser moves nothing through a generator. So all the uses of a CTE also share the shuffles below it. #}
{% macro spark__computed_once() -%}
    |> select inline(array(struct(*)))
{%- endmacro %}


{% macro spark__early_filter(condition) -%}
    true
{%- endmacro %}


{# These only steer Postgres. #}
{% macro spark__stored_cte() %}{% endmacro %}
{% macro spark__inlined_cte() %}{% endmacro %}
{% macro spark__sorted_for_grouping(column) %}{% endmacro %}
{% macro spark__join_in_small_pieces(excluded) %}{% endmacro %}
{% macro spark__allow_lists() %}{% endmacro %}
{% macro spark__share_out(least) %}{% endmacro %}
