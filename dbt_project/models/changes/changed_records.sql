{{ config(materialized='incremental') }}

with

now_and_before as (
    select
        touched.side,
        coalesce(fates.record_key, touched.line_hash) as record_key
    from {{ ref('touched_lines') }} as touched
    left join {{ ref('stg_line_fates') }} as fates on touched.line_key = fates.line_key
    where coalesce(fates.fate, 'current') = 'current'
    union all
    select
        side,
        record_key
    from {{ ref('touched_keys') }}
)

select
    side,
    record_key
from now_and_before
group by side, record_key
having count(*) = 1
