{{ config(tags=['counted'], enabled=var('right') == 'left') }}

{% set bucket_size = 8 %}

select
    whole_key,
    {{ quotient('count(*)', bucket_size) }} as buckets
from {{ ref('left_keys') }}
where whole_key is not null
group by whole_key
having count(*) >= 2 * {{ bucket_size }}
