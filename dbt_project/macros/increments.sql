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


{# The changed records that exist now, with their values. #}
{% macro changed_lines(side) -%}
    select * from {{ ref('stg_' ~ side ~ '_records') }}
    where record_key in ({{ changed_records(side) }})
{%- endmacro %}


{# A pre-hook: remove the rows that the increment is about to build again. #}
{% macro delete_outdated(column, outdated) -%}
    {% if is_incremental() %}delete from {{ this }} where {{ column }} in ({{ outdated }}){% endif %}
{%- endmacro %}


{# The strategy `new_values`: keep each stored value under its id, and number the new ones after them. #}
{% macro get_incremental_new_values_sql(arguments) -%}
    {%- set stored, found = arguments.target_relation, arguments.temp_relation -%}
    {%- set columns = arguments.dest_columns | map(attribute='name') | reject('eq', 'value_id') | list -%}
    analyze {{ found }};
    insert into {{ stored }} (value_id, {{ columns | join(', ') }})
    with known as materialized (
        select found.value_id
        from {{ stored }} as stored
        inner join {{ found }} as found
            on true {% for column in columns if column.startswith('given_') %}and stored.{{ column }} = found.{{ column }} {% endfor %}
    )
    select value_id + (select coalesce(max(value_id), 0) from {{ stored }}), {{ columns | join(', ') }}
    from {{ found }} as found
    where not exists (select 1 from known where known.value_id = found.value_id)
{%- endmacro %}
