{{ config(tags=['counted']) }}

select
    signature,
    count(*) as records
from {{ ref('word_signatures') }}
group by signature
having count(*) > 2
