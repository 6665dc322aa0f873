{{ config(tags=['counted']) }}

select distinct
    code,
    spelling
from {{ ref('birth_place_pieces') }}
where code is not null and spelling is not null
