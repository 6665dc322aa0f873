-- A record with two current lines would be matched twice.
select
    source,
    record_id
from {{ ref('records') }}
where fate = 'current'
group by source, record_id
having count(*) > 1
