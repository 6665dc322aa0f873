{#- Room for one strong field that differs and a weak one that is close. Beyond that, a pair is hopeless. -#}
{%- set most_bits_lost = 19 -%}

with

proposed as (
    {% for rule in var('signatures') %}
        select
            l.line_key as left_line,
            r.line_key as right_line
        from {{ ref('left_keys') }} as l
        inner join {{ ref('right_keys') }} as r
            on
                {% for key in rule.left %}
                    {{ 'and' if not loop.first }} l.{{ key }} = r.{{ rule.right[loop.index0] }}
                    and l.{{ key }} is not null and r.{{ rule.right[loop.index0] }} is not null
                {% endfor %}
        where
            -- `not in` filters the scan, whereas the planner may put `not exists` off until after the join.
            {{ signature('l', rule.left) }} not in (
                select common.signature from {{ ref('common_signatures') }} as common
                where common.rule = {{ loop.index }}
            )
            {% if rule.left == rule.right %}
                and {{ bits_lost() }} <= {{ most_bits_lost }}
            {% endif %}
        {{ 'union' if not loop.last }}
    {% endfor %}
)

select {{ pair_columns() }}
from proposed
inner join {{ ref('left_keys') }} as l on proposed.left_line = l.line_key
inner join {{ ref('right_keys') }} as r on proposed.right_line = r.line_key
