{{ config(materialized='incremental') }}

with

pieces as (
    select * from {{ ref('birth_place_pieces') }}
),

sole_postcodes as (
    select
        postcode,
        min(place) as place
    from {{ source('store', 'postcodes') }}
    where postcode in (select given.postcode from {{ ref('birth_place_pieces') }} as given)
    group by postcode
    having count(*) = 1
),

resolved as (
    select
        pieces.*,
        coalesce(codes.place, pieces.code, towns.place, sole_postcodes.place) as place
    from pieces
    left join {{ source('store', 'place_codes') }} as codes on pieces.code = codes.code
    left join {{ ref('resolved_towns') }} as towns
        on
            pieces.spelling = towns.spelling
            and coalesce(pieces.area, case when not pieces.is_abroad then 'FR' else 'ANY' end) = towns.scope
    left join sole_postcodes
        on pieces.postcode = sole_postcodes.postcode and pieces.name is null and not pieces.is_abroad
),

described as (
    select
        resolved.given_town,
        resolved.given_code,
        resolved.given_postcode,
        resolved.given_department,
        resolved.given_country,
        resolved.place,
        resolved.district,
        resolved.area as stated_area,
        places.population,
        places.latitude,
        places.longitude,
        coalesce(resolved.name, places.name) as name,
        coalesce(places.name, resolved.name, resolved.place) as town,
        coalesce(places.area, resolved.area) as area,
        coalesce(places.area like '99%', resolved.is_abroad) as is_abroad
    from resolved
    left join {{ ref('known_places') }} as places on resolved.place = places.place
)

select
    *,
    {{ next_value_id() }} as value_id,
    {{ batch() }} as batch,
    1 as known_key,
    {{ hash_key(glued('town')) }} as town_key,
    {{ hash_key(glued('name') ~ ' || coalesce(' ~ as_text('district') ~ ", '')") }} as label_key,
    {{ hash_key('area') }} as area_key
from described
where town is not null or area is not null or is_abroad is not null
