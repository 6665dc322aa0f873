-- What candidate_pairs would propose for the keys in `sought`, found by index.
select pairs.*
from sought as l
cross join lateral (
    {% for rule in var('signatures') %}
        select
            {{ pair_columns() }},
            r.id_hash as right_hash
        from {{ ref('right_keys') }} as r
        where
            {{ shares_signature(rule) }}
            and not {{ is_common(rule, loop.index) }}
            and {{ is_hopeful(rule) }}
        {{ 'union' if not loop.last }}
    {% endfor %}
) as pairs
