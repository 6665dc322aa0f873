{% for side in ['left', 'right'] %}
    {{ 'with' if loop.first }} judged_{{ side }} as materialized (
        select * from {{ ref(side ~ '_keys') }}
        where id_hash in (select judged.{{ side }}_hash from {{ source('store', 'judged_ids') }} as judged)
    ){{ ',' if not loop.last }}
{% endfor %}

select {{ pair_columns() }}
from {{ source('store', 'judged_ids') }} as judged
inner join judged_left as l on judged.left_hash = l.id_hash
inner join judged_right as r on judged.right_hash = r.id_hash
