{#- One record in eight, drawn by its id, is enough to see a signature that hundreds of records share. -#}
{%- set sample = 8 -%}
{%- set most_records, most_on_the_smaller_side = 200, 20 -%}

with

{% for side in ['left', 'right'] %}
    {{ side }}_sample as (
        select * from {{ ref(side ~ '_keys') }}
        where draw % {{ sample }} = 0
    ),
{% endfor %}

counted as (
    {% for signature in var('signatures') %}
        {% set rule = loop.index %}
        select
            {{ rule }} as rule,
            key_1,
            key_2,
            key_3,
            {{ sample }} * sum(is_left) as left_records,
            {{ sample }} * sum(1 - is_left) as right_records
        from (
            {% for side in ['left', 'right'] %}
                select
                    {% for key in (signature[side] + ['0', '0'])[:3] %}
                        {{ key }} as key_{{ loop.index }},
                    {% endfor %}
                    {{ 1 if side == 'left' else 0 }} as is_left
                from {{ side }}_sample
                {{ 'union all' if not loop.last }}
            {% endfor %}
        ) as signed
        where key_1 is not null and key_2 is not null and key_3 is not null
        group by key_1, key_2, key_3
        having {{ sample }} * count(*) > {{ most_records }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
)

-- A signature that is rare on either side makes few pairs for each record, however common on the other.
select * from counted
where least(left_records, right_records) > {{ most_on_the_smaller_side }}
