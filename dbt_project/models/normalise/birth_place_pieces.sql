with

given as (
    {{ distinct_values('birth_place', ['town', 'code', 'postcode', 'department', 'country']) }}
),

towns as (
    select
        given_town,
        {{ words("split_part(given_town, '(', 1)") }} as text,
        case
            when {{ matches('given_town', '[0-9]') }} then {{ words('given_town') }}
        end as numbered_text
    from (select distinct given.given_town from given) as distinct_towns
    {{ computed_once() }}
),

-- A number after Paris, Lyon or Marseille is a district. After another town, it is the department.
town_pieces as (
    select
        given_town,
        case
            when {{ stands_for_unknown('text') }} or text in ('NULL', 'NA') then null
            else nullif({{ town_name(replace_matches('text', '^[0-9]{5} |(?:^| )(?:[0-9]|CEDEX).*', '')) }}, '')
        end as name,
        cast(
            {{ first_group('numbered_text', '^(?:PARIS|LYON|MARSEILLE) (?:750|690|130)?([0-2]?[0-9])(?![0-9])') }}
            as integer
        ) as district,
        case
            when not {{ matches('numbered_text', '^(?:PARIS|LYON|MARSEILLE) ') }}
                then {{ first_group('numbered_text', ' ([0-9][0-9AB](?:[0-9]|[0-9]{3})?)$') }}
        end as department
    from towns
    {{ computed_once() }}
),

area_spellings as (
    select
        area,
        kind,
        {{ glued(words('name')) }} as spelling
    from {{ source('store', 'areas') }}
),

-- A name that a country bears today outranks the same name in the past.
area_names as (
    select
        spelling,
        replace(kind, 'former ', '') as kind,
        coalesce(min(case when kind != 'former country' then area end), min(area)) as area
    from area_spellings
    where spelling != ''
    group by 1, 2
),

-- A spreadsheet drops the leading zero of a code.
coded as (
    select
        *,
        {% for part in ['code', 'postcode'] %}
            case
                when length(given_{{ part }}) = 4 then '0' || given_{{ part }}
                else nullif(upper(given_{{ part }}), '')
            end as {{ part }},
        {% endfor %}
        {{ glued(words('given_department')) }} as department,
        {{ glued(words('given_country')) }} as country
    from given
    {{ computed_once() }}
),

located as (
    select
        coded.*,
        town_pieces.name,
        town_pieces.district,
        coalesce(
            nullif(countries.area, 'FR'),
            case
                when coded.code in ('91352', '92352', '93352', '94352') then '99352'
                when coded.code like '99___' and coded.code not in ('99100', '99990', '99999', '99000')
                    then coalesce(country_codes.area, coded.code)
            end
        ) as country_area,
        coalesce(
            case when {{ matches('coded.code', '^[0-9][0-9AB]') }} then coded.code end,
            departments.area,
            case
                when {{ matches('coded.department', '^[0-9](?![0-9AB])') }} then '0' || coded.department
                when {{ matches('coded.department', '^0[0-9]{2}$') }} then substr(coded.department, 2)
                when {{ matches('coded.department', '^[0-9]') }} then coded.department
            end,
            case when {{ matches('coded.postcode', '^[0-9]{5}$') }} then coded.postcode end,
            town_pieces.department
        ) as french_code,
        countries.area = 'FR' as says_france
    from coded
    left join town_pieces on coded.given_town = town_pieces.given_town
    left join area_names as countries on coded.country = countries.spelling and countries.kind = 'country'
    left join area_names as country_codes on coded.code = country_codes.spelling and country_codes.kind = 'country'
    left join area_names as departments
        on coded.department = departments.spelling and departments.kind = 'department'
    {{ computed_once() }}
)

select
    given_town,
    given_code,
    given_postcode,
    given_department,
    given_country,
    name,
    postcode,
    {{ glued('name') }} as spelling,
    -- A named country outranks a French code, as some codes once meant towns abroad.
    case
        when
            coalesce(country_area, '') not like '99%'
            and {{ matches('code', '^[0-9][0-9AB][0-9]{3}$') }}
            and left(code, 2) not in ('00', '99') and right(code, 3) not in ('000', '990', '999')
            then code
    end as code,
    coalesce(
        case
            when code between '75101' and '75120' or code between '13201' and '13216'
                then cast(right(code, 2) as integer)
            when code between '69381' and '69389' then cast(right(code, 1) as integer)
        end,
        nullif(district, 0)
    ) as district,
    coalesce(country_area, {{ department_of('french_code') }}) as area,
    case
        when country_area is not null then country_area like '99%'
        when french_code like '99%' then true
        when says_france or {{ department_of('french_code') }} is not null then false
    end as is_abroad
from located
