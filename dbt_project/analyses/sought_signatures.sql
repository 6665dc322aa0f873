-- One row per signature that the keys in `sought` form, leaving out those of swapped fields.
{% for rule in var('signatures') if rule.left == rule.right %}
    select
        l.record_key as left_record,
        {{ is_common(rule, var('signatures').index(rule) + 1) }} as is_common
    from sought as l
    where {{ signature('l', rule.left) }} is not null
    {{ 'union all' if not loop.last }}
{% endfor %}
