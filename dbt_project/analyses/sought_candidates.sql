-- What candidate_pairs would propose for the keys in `sought`, found by index.
{% set columns = pair_columns() ~ ', r.id_hash as right_hash' %}
select pairs.*
from sought as l
cross join lateral (
    {% for rule in var('signatures') %}
        select {{ columns }}
        from {{ right_hand('keys') }} as r
        where
            {{ shares_signature(rule) }}
            and not {{ is_common(rule, loop.index) }}
            and {{ is_hopeful(rule) }}
        {{ 'union' if not loop.last }}
    {% endfor %}
    {% if var('signs_words') or var('has_neighbours') %}
        union
        select {{ columns }}
        from {{ right_hand('keys') }} as r
        where r.record_key = any(l.listed)
    {% endif %}
    {% if var('right') == 'left' %}
        union
        (
            select {{ columns }}
            from {{ right_hand('keys') }} as r
            where l.whole_key = r.whole_key
            order by r.id_hash
            limit 16
        )
    {% endif %}
) as pairs
