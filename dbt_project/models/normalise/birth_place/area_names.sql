{{ config(tags=['reference']) }}

with

areas as (
    select
        kind,
        area,
        name
    from {{ source('store', 'areas') }}
    union all
    -- People give the department that they were born in under the name that it had then.
    select
        'department' as kind,
        former.area,
        former.name
    from (
        values
            ('04', 'Basses-Alpes'),
            ('17', 'Charente-Inférieure'),
            ('20', 'Corse'),
            ('22', 'Côtes-du-Nord'),
            ('44', 'Loire-Inférieure'),
            ('64', 'Basses-Pyrénées'),
            ('75', 'Seine'),
            ('76', 'Seine-Inférieure'),
            ('78', 'Seine-et-Oise')
    ) as former (area, name)
),

worded as (
    select
        kind,
        area,
        {{ words('name') }} as text
    from areas
    {{ computed_once() }}
),

-- In full, and shortened as a town's name is: "Réunion", "St-Martin".
spelt as (
    select
        kind,
        area,
        {{ glued('text') }} as spelling
    from worded
    union all
    select
        kind,
        area,
        {{ glued(town_name('text')) }} as spelling
    from worded
    where length(text) > 3
)

-- A name that a country bears today outranks the same name in the past.
select
    spelling,
    replace(kind, 'former ', '') as kind,
    coalesce(min(case when kind != 'former country' then area end), min(area)) as area
from spelt
-- These are a missing value far more often than Namibia, New Caledonia or Nauru.
where spelling not in ('', 'NA', 'NC', 'NR')
group by 1, 2
