{{ config(tags=['reference']) }}

with

places as (
    select * from {{ ref('known_places') }}
),

codes as (
    select * from {{ source('store', 'place_codes') }}
),

other_names as (
    select
        place,
        {{ words('name') }} as text
    from {{ source('store', 'place_names') }}
    {{ computed_once() }}
),

names as (
    select
        place,
        {{ glued('name') }} as spelling,
        0 as remoteness
    from places
    union all
    select
        place,
        {{ glued(town_name('text')) }} as spelling,
        1 as remoteness
    from other_names
    union all
    -- A file that gives both a code and a label, as the death register does, knows the names a place had.
    select
        coalesce(codes.place, learnt.code) as place,
        learnt.spelling,
        2 as remoteness
    from {{ ref('learnt_towns') }} as learnt
    left join codes on learnt.code = codes.code
),

areas as (
    select
        place,
        area,
        0 as remoteness
    from places
    union all
    -- The departments that a commune was in before 1968, or that its parts were in.
    select distinct
        codes.place,
        {{ department_of('codes.code') }} as area,
        3 as remoteness
    from codes
    where left(codes.code, 2) != left(codes.place, 2)
    union all
    -- Algeria was departments 91 to 94 until 1962.
    select
        places.place,
        departments.area,
        6 as remoteness
    from places
    cross join (values ('91'), ('92'), ('93'), ('94')) as departments (area)
    where places.area = '99352'
)

select
    names.spelling,
    areas.area,
    names.place,
    min(names.remoteness + areas.remoteness) as remoteness
from names
inner join areas on names.place = areas.place
group by names.spelling, areas.area, names.place
