-- One row per signature that the keys `one` and `other` share, with the filters of candidate_pairs.
{% for rule in var('signatures') %}
    select
        {{ loop.index }} as rule,
        {{ is_common(rule, loop.index) }} as is_common,
        {{ is_hopeful(rule) }} as is_hopeful
    from one as l
    inner join other as r on {{ shares_signature(rule) }}
    {{ 'union all' if not loop.last }}
{% endfor %}
