{# Loops over the configured fields. A reading is one column of a field, or one of a surname's alternatives. #}

{# Every distinct value that a source gives for a type, as the columns `given_<part>`. #}
{% macro distinct_values(type, parts) -%}
    {%- set lines = {'left': source('store', 'left_lines'), 'right': source('store', 'right_lines')} -%}
    select distinct * from (
        select {% for part in parts %}'' as given_{{ part }}{{ ', ' if not loop.last }}{% endfor %} where false
        {%- for field in var('fields') if field.type == type %}
        {%- for side, readings in field.readings.items() %}
        {%- for reading in readings %}
        union all
        select {% for part in parts %}{{ reading }}__{{ part }}{{ ', ' if not loop.last }}{% endfor %}
        from {{ lines[side] }}
        {%- endfor %}
        {%- endfor %}
        {%- endfor %}
    ) as given
    {{ computed_once() }}
{%- endmacro %}


{# A side's records as integers: the id of each normalised value, and the keys of each field. #}
{% macro record_keys(side) -%}
    select
        records.line_key,
        {{ hash_key('records.record_id') }} as draw
        {%- for field in var('fields') %}
        {%- set readings = field.readings[side] %}
        {%- for reading in readings %},
        {{ reading }}.value_id as {{ reading }}
        {%- endfor %}
        {%- for key in field['keys'] %},
        coalesce(
            {%- if key == 'other' %}{% for later in readings[1:] %}{{ later }}.name_key, {% endfor %}{% endif -%}
            {{ field.slot }}.{{ key }}_key
        ) as {{ field.slot }}__{{ key }}
        {%- endfor %}
        {%- endfor %}
    from {{ ref('stg_' ~ side ~ '_records') }} as records
    {%- for field in var('fields') %}
    {%- for reading in field.readings[side] %}
    left join {{ ref(field.type ~ '_values') }} as {{ reading }}
        on {% for part in field.parts -%}
        records.{{ reading }}__{{ part }} = {{ reading }}.given_{{ part }}{{ ' and ' if not loop.last }}
        {%- endfor %}
    {%- endfor %}
    {%- endfor %}
{%- endmacro %}


{# The columns of a pair, from the keys `l` and `r`. #}
{% macro pair_columns() -%}
    l.line_key as left_line, r.line_key as right_line, l.draw
    {%- for field in var('fields') %}
    {%- for side, readings in field.readings.items() %}
    {%- for reading in readings %}, {{ side[0] }}.{{ reading }} as {{ side }}_{{ reading }}{% endfor %}
    {%- endfor %}
    {%- endfor %}
{%- endmacro %}


{# How far apart the keys `l` and `r` are. A field adds 0 if it agrees, 1 if close or missing, and else 2. #}
{% macro disagreement() -%}
    0
    {%- for field in var('fields') if field.blocking %}
    {%- set left, right = 'l.' ~ field.slot ~ '__', 'r.' ~ field.slot ~ '__' %}
    + case
        when {{ left ~ field.blocking.key }} = {{ right ~ field.blocking.key }} then 0
        when {{ left ~ field.blocking.key }} is null or {{ right ~ field.blocking.key }} is null then 1
        {%- for left_key, right_key in field.blocking.close %}
        when {{ left ~ left_key }} = {{ right ~ right_key }} then 1
        {%- endfor %}
        else 2
    end
    {%- endfor %}
{%- endmacro %}


{# The lines that stand for a side's records, each under its final id. #}
{% macro current_lines(side) -%}
    select
        {%- for field in var('fields') %}
        {%- for reading in field.readings[side] %}
        {%- for part in field.parts %}
        lines.{{ reading }}__{{ part }},
        {%- endfor %}
        {%- endfor %}
        {%- endfor %}
        lines.line_key,
        coalesce(repeated.record_id, lines.record_id) as record_id
    from {{ source('store', side ~ '_lines') }} as lines
    left join {{ ref('stg_repeated_lines') }} as repeated on lines.line_key = repeated.line_key
    where coalesce(repeated.fate, 'current') = 'current'
{%- endmacro %}
