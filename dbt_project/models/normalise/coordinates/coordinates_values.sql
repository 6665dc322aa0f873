{{ config(materialized='incremental') }}

{%- set number = '-?[0-9]+[.][0-9]+' -%}
{%- set first = '^[(]?(' ~ number ~ ')[,; ]+' ~ number -%}
{%- set second = '^[(]?' ~ number ~ '[,; ]+(' ~ number ~ ')' -%}

with

-- One column may hold both, the latitude first.
split as (
    select
        *,
        coalesce({{ first_group('given_latitude', first) }}, given_latitude) as north,
        coalesce({{ first_group('given_latitude', second) }}, given_longitude) as east
    from ({{ distinct_values('coordinates', ['latitude', 'longitude']) }}) as given
    where not {{ stands_for_blank(words('given_latitude')) }}
    {{ computed_once() }}
),

parsed as (
    select
        *,
        {{ degrees('north', '[Ss]') }} as latitude,
        {{ degrees('east', '[WwOo]') }} as longitude
    from split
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
    where coalesce(latitude != 0 or longitude != 0, true)
)

select
    *,
    {{ value_columns() }},
    {{ hash_key(double_as_text('latitude') ~ " || ' ' || " ~ double_as_text('longitude')) }} as exact_key,
    cast(floor(latitude * 100) * 36000 + floor(longitude * 100) as integer) as cell_key
from located
