with

gazetteer as {{ inlined_cte() }} (
    select
        gazetteer.*,
        coalesce(places.population, 1) as population
    from {{ ref('gazetteer') }} as gazetteer
    inner join {{ ref('known_places') }} as places on gazetteer.place = places.place
),

wanted as (
    select distinct
        spelling,
        coalesce(area, case when not is_abroad then 'FR' else 'ANY' end) as scope
    from {{ ref('birth_place_pieces') }}
    where code is null and spelling is not null
),

in_area as (
    select
        wanted.spelling,
        wanted.scope,
        gazetteer.place,
        row_number() over (
            partition by wanted.spelling, wanted.scope
            order by gazetteer.remoteness asc, gazetteer.population desc, gazetteer.place asc
        ) as preference
    from wanted
    inner join gazetteer on wanted.spelling = gazetteer.spelling and wanted.scope = gazetteer.area
),

-- With no area to go by, a name is resolved only if one place alone bears it.
anywhere as (
    select
        wanted.spelling,
        wanted.scope,
        min(gazetteer.place) as place
    from wanted
    inner join gazetteer on wanted.spelling = gazetteer.spelling
    where wanted.scope = 'ANY' or wanted.scope = 'FR' and gazetteer.area not like '99%'
    group by wanted.spelling, wanted.scope
    having min(gazetteer.place) = max(gazetteer.place)
),

-- Abroad, most towns are not in the gazetteer, so a near miss there is probably another town.
unknown_in_department as (
    select wanted.*
    from wanted
    left join in_area on wanted.spelling = in_area.spelling and wanted.scope = in_area.scope
    where in_area.place is null and wanted.scope < '99'
),

known_in_department as (
    select * from gazetteer
    where remoteness < 6 and area in (select unknown.scope from unknown_in_department as unknown)
),

typed_variants as (
    {{ misspellings('unknown_in_department', ['spelling', 'scope']) }}
),

known_variants as (
    {{ misspellings('known_in_department', ['place', 'area']) }}
),

misspelt as (
    select
        typed.spelling,
        typed.scope,
        min(known.place) as place
    from typed_variants as typed
    inner join known_variants as known on typed.variant = known.variant and typed.scope = known.area
    group by typed.spelling, typed.scope
    having min(known.place) = max(known.place)
)

select
    spelling,
    scope,
    place
from in_area
where preference = 1
union all
select * from anywhere
union all
select * from misspelt
