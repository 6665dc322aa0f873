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
