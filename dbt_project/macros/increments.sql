{#
    A run with --full-refresh builds everything from the lines. Any other is an increment: it starts from the ids
    that the load touched. Touches and changes pile up until a run publishes, so an increment can be repeated.
#}
{% macro is_increment() -%}
    {{ 'yes' if execute and not flags.FULL_REFRESH }}
{%- endmacro %}


{# Both relations are named whichever is used, so that the lineage does not depend on the kind of run. #}
{% macro whole_or_changes(whole, changes) -%}
    {{ changes if is_increment() else whole }}
{%- endmacro %}


{% macro touched_ids(side) -%}
    select touched.id_hash from {{ source('earlier', 'touched_ids') }} as touched where touched.side = '{{ side }}'
{%- endmacro %}


{% macro changed_records(side) -%}
    select changed.record_key from {{ ref('changed_records') }} as changed where changed.side = '{{ side }}'
{%- endmacro %}


{# The left records whose pairs are built again. One that has not changed may still have other neighbours. #}
{% macro reblocked_records() -%}
    {{ changed_records('left') }}
    {%- if var('has_neighbours') %} union select lost.left_record from {{ ref('lost_rivals') }} as lost{% endif %}
{%- endmacro %}


{% macro reblocked_keys() -%}
    {%- set keys = '(select * from ' ~ ref('left_keys') ~ ' where record_key in (' ~ reblocked_records() ~ '))' -%}
    {{ keys if var('has_neighbours') else ref('left_changed_keys') }}
{%- endmacro %}


{# All the keys of each side, or in an increment the new ones of each side with all those of the other. #}
{% macro sides_to_pair() -%}
    {%- set lefts, rights = ref('left_keys'), right_hand('keys') -%}
    {%- set reached = ref('reached_keys') if var('reaches_by_rules') else rights -%}
    {%- set new_work = [(reblocked_keys(), reached), (lefts, right_hand('changed_keys'))] -%}
    {{- return(new_work if is_increment() else [(lefts, rights)]) -}}
{%- endmacro %}


{# The changed records that are among the stored keys. #}
{% macro outdated_keys(side) -%}
    select record_key from {{ ref('touched_keys') }}
    where side = '{{ side }}' and record_key in ({{ changed_records(side) }})
{%- endmacro %}


{# Spares reading the files that hold no touched line, which in most months is all the old ones. #}
{% macro in_touched_file(side) -%}
    {{ is_among_few('file_rank', "select distinct file_rank from " ~ ref('touched_lines') ~ " where side = '" ~ side ~ "'") }}
{%- endmacro %}


{# The changed records that exist now, with their values. #}
{% macro changed_lines(side) -%}
    select * from {{ ref('stg_' ~ side ~ '_records') }}
    where {{ in_touched_file(side) }} and record_key in ({{ changed_records(side) }})
{%- endmacro %}


{# Their keys. A full build has none, and says so, lest all the values be read to join them to nothing. #}
{% macro changed_keys(side) -%}
    {%- set changes = ref(side ~ '_changes') -%}
    {{ record_keys(side, whole_or_changes('(select * from ' ~ changes ~ ' where false)', changes)) }}
{%- endmacro %}


{# A pre-hook: remove the rows that the increment is about to build again. #}
{% macro delete_outdated(column, outdated) -%}
    {% if is_incremental() %}{{ delete_where_in(this, column, outdated) }}{% endif %}
{%- endmacro %}


{# Marks the values that one call of dbt has normalised, so that its keys need not look through the older ones. #}
{% macro batch() -%}
    {{ invocation_id[:8] | int(base=16) // 2 }}
{%- endmacro %}


{% macro next_value_id() -%}
    {{ row_id('(select coalesce(max(stored.value_id), 0) from ' ~ this ~ ' as stored)' if is_incremental() else '') }}
{%- endmacro %}
