{{ config(enabled=var('reaches_by_rules'), pre_hook="{{ share_out() }}") }}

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
            or {{ signature('r', rule.right) }} in (
                select {{ signature('l', rule.left) }} from {{ unless_many(changed, few) }} as l
            )
        {% endfor %}
        or r.record_key in (select judged.right_record from {{ ref('judged_pairs') }} as judged)
    )
