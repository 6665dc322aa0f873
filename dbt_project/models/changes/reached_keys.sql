{{ config(enabled=var('reaches_by_rules'), pre_hook=["{{ share_out() }}", "{{ allow_lists() }}"]) }}

{% set changed = ref('left_changed_keys') %}
{% set few = 100000 %}

select r.* -- noqa: AM04
from {{ ref('right_keys') }} as r
where
    {{ whole_or_changes('false', 'true') }}
    and (
        -- With more, most of the stock is reached, and the lists would not fit in memory.
        (select count(*) > {{ few }} from {{ changed }})
        {% for rule in var('signatures') %}
            {% set sought = 'select ' ~ signature('l', rule.left) ~ ' from ' ~ changed ~ ' as l' %}
            or {{ is_listed(signature('r', rule.right), sought ~ ' limit ' ~ few) }}
        {% endfor %}
        or r.record_key in (select judged.right_record from {{ ref('judged_pairs') }} as judged)
    )
