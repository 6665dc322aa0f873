{{ config(materialized='incremental') }}

with

parsed as (
    select
        *,
        {{ degrees('given_latitude', 'S') }} as latitude,
        {{ degrees('given_longitude', '[WO]') }} as longitude
    from ({{ distinct_values('coordinates', ['latitude', 'longitude']) }}) as given
    {{ computed_once() }}
),

-- 0, 0 is what geocoders give for "not found".
located as (
    select
        given_latitude,
        given_longitude,
        case when abs(latitude) <= 90 and abs(longitude) <= 180 then latitude end as latitude,
        case when abs(latitude) <= 90 and abs(longitude) <= 180 then longitude end as longitude
    from parsed
    where latitude != 0 or longitude != 0
)

select
    *,
    {{ value_columns() }},
    {{ hash_key("cast(latitude as text) || ' ' || cast(longitude as text)") }} as exact_key,
    cast(floor(latitude * 100) * 36000 + floor(longitude * 100) as integer) as cell_key
from located
