{{ config(materialized='incremental', pre_hook=[
    "{{ delete_outdated('left_record', changed_records('left')) }}",
    "{{ delete_outdated('right_record', changed_records('right')) }}",
]) }}
-- depends_on: {{ ref('lost_rivals') }}

{# Room for one strong field that differs and a weak one that is close. Beyond that, a pair is hopeless. #}
{% set most_bits_lost = 19 %}
{% set lefts, rights = ref('left_keys'), ref('right_keys') %}
{% set new_work = [(ref('left_changed_keys'), rights), (lefts, ref('right_changed_keys'))] %}

{% for left_side, right_side in (new_work if is_increment() else [(lefts, rights)]) %}
    {% for rule in var('signatures') %}
        select {{ pair_columns() }}
        from {{ left_side }} as l
        inner join {{ right_side }} as r
            on
                {% for key in rule.left %}
                    {{ 'and' if not loop.first }} l.{{ key }} = r.{{ rule.right[loop.index0] }}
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
        union
    {% endfor %}
{% endfor %}
select *  -- noqa: AM04
from {{ ref('judged_pairs') }}
{% if is_increment() %}
    where
        left_record in ({{ changed_records('left') }})
        or right_record in ({{ changed_records('right') }})
{% endif %}
