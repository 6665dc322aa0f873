select
    l.record_key as left_record,
    r.record_key as right_record
from {{ source('store', 'judged_ids') }} as judged
inner join {{ ref('left_keys') }} as l on judged.left_hash = l.id_hash
inner join {{ right_hand('keys') }} as r on judged.right_hash = r.id_hash
