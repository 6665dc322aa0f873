{% set verdicts = source('store', 'judged_ids') %}

select
    l.record_key as left_record,
    r.record_key as right_record
from {{ verdicts }} as judged
inner join {{ ref('left_keys') }} as l on judged.left_hash = l.id_hash
inner join {{ right_hand('keys') }} as r on judged.right_hash = r.id_hash
-- These change nothing, but keep the planner from holding a whole side in memory.
where
    exists (select 1 from {{ verdicts }})
    and (l.id_hash in (select lefts.left_hash from {{ verdicts }} as lefts)) is true
    and (r.id_hash in (select rights.right_hash from {{ verdicts }} as rights)) is true
