{{ config(tags=['reference']) }}

with

worded as (
    select
        *,
        {{ words('name') }} as text
    from {{ source('store', 'places') }}
    {{ computed_once() }}
)

select
    place,
    population,
    latitude,
    longitude,
    {{ town_name('text') }} as name,
    case when area like '99%' then area else {{ department_of('area') }} end as area
from worded
