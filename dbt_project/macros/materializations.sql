{#
    Each model is one round trip. dbt's own ways take about ten, for the sake of grants, contracts and changes of
    columns that work tables do not have.
#}
{% materialization table, adapter='postgres' %}
    {{ return(materialize(replaced_table())) }}
{% endmaterialization %}


{% materialization incremental, adapter='postgres' %}
    {{ return(materialize(appended_rows() if is_incremental() else replaced_table())) }}
{% endmaterialization %}


{% materialization view, adapter='postgres' %}
    {{ return(materialize('drop view if exists ' ~ this ~ ' cascade; create view ' ~ this ~ ' as ' ~ sql, 'view')) }}
{% endmaterialization %}


{% macro materialize(statements, kind='table') %}
    {% call statement('main') %}
        {% for hook in pre_hooks %}{% set before = render(hook.sql) | trim %}{{ before ~ ';' if before }}{% endfor %}
        {{ statements }}
    {% endcall %}
    {% do adapter.commit() %}
    {{ return({'relations': [this.incorporate(type=kind)]}) }}
{% endmacro %}


{# Unlogged, since it can be rebuilt. Built under another name, so that readers are kept out only at the end. #}
{% macro replaced_table() %}
    {% set new = this.incorporate(path={'identifier': this.identifier ~ '__new'}) %}
    create unlogged table {{ new }} as (
        {{ sql }}
    );
    analyze {{ new }};
    drop table if exists {{ this }} cascade;
    alter table {{ new }} rename to "{{ this.identifier }}"
{% endmacro %}


{# By way of a new table, since the query of an insert is never run in parallel. By name, since the order of the
   keys' columns follows the blocking rules. #}
{% macro appended_rows() %}
    create temporary table new_rows on commit drop as (
        {{ sql }}
    );
    {% set columns = adapter.get_columns_in_relation(this) | map(attribute='quoted') | join(', ') %}
    insert into {{ this }} ({{ columns }}) select {{ columns }} from new_rows
{% endmacro %}


{# On Spark, each build is one write to a new directory, so that the files of an earlier one stay as they were. #}
{% materialization table, adapter='spark' %}
    {{ return(write_and_swap(sql)) }}
{% endmaterialization %}


{% materialization incremental, adapter='spark' %}
    {{ return(write_and_swap(kept_and_new_rows() if is_incremental() else sql)) }}
{% endmaterialization %}


{# A view in the catalog cannot call the session's functions, so a model that does is a table. #}
{% materialization view, adapter='spark' %}
    {% if modules.re.search('(hashtext|normalize|float8out)[(]', sql) %}
        {{ return(write_and_swap(sql)) }}
    {% endif %}
    {% call statement('main') %}create or replace view {{ this }} as {{ sql }}{% endcall %}
    {{ return({'relations': [this.incorporate(type='view')]}) }}
{% endmaterialization %}


{% macro write_and_swap(query) %}
    {% set new = this.incorporate(path={'identifier': this.identifier ~ '__new'}) %}
    {% call statement('main') %}
        create table {{ new }} using parquet
        location '{{ env_var('ONEFOLD_DBT_STORAGE') }}/{{ this.identifier }}-{{ invocation_id }}'
        as {{ query }}
    {% endcall %}
    {% call statement('drop') %}drop table if exists {{ this }}{% endcall %}
    {% call statement('rename') %}alter table {{ new }} rename to {{ this }}{% endcall %}
    {{ return({'relations': [this.incorporate(type='table')]}) }}
{% endmacro %}


{% macro kept_and_new_rows() %}
    {% set columns = adapter.get_columns_in_relation(this) | map(attribute='quoted') | join(', ') %}
    select {{ columns }} from {{ this }}
    {% for hook in pre_hooks %}{{ render(hook.sql) }}
    {% endfor %}
    union all
    select {{ columns }} from (
        {{ sql }}
    ) as new_rows
{% endmacro %}
