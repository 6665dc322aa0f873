{%- set city = '(?:PARIS|LYON|MARSEILLE)' -%}
{%- set district = '^' ~ city ~ ' ?(?:75[01]|690|130)?([0-2]?[0-9])(?![0-9])' -%}
{%- set from_a_number_on = '(?:^| )(?:[0-9]|CEDEX).*' -%}

with

given as (
    {{ distinct_values('birth_place', ['town', 'code', 'postcode', 'department', 'country']) }}
),

area_names as {{ inlined_cte() }} (
    select * from {{ ref('area_names') }}
),

towns as (
    select
        given_town,
        {{ words("split_part(given_town, '(', 1)") }} as text,
        case
            when position('(' in given_town) > 0 then {{ glued(words("split_part(given_town, '(', 2)")) }}
        end as aside,
        {{ matches('given_town', '[0-9]') }} as has_digit
    from (select distinct given.given_town from given) as distinct_towns
    {{ computed_once() }}
),

-- Most towns have no number, and skip what follows. A postcode that leads is moved to the end.
numbered as (
    select
        given_town,
        text,
        aside,
        case
            when has_digit
                then {{ replace_matches(words('given_town'), '^([0-9]{5}) (.*)', '\\2 \\1') }}
            when split_part(text, ' ', 1) in ('PARIS', 'LYON', 'MARSEILLE')
                then split_part(text, ' ', 1) || ' ' || {{ roman_number("split_part(text, ' ', 2)") }}
        end as numbered_text
    from towns
    {{ computed_once() }}
),

-- A number after Paris, Lyon or Marseille is a district. After another town, it is the department.
town_numbers as (
    select
        given_town,
        aside,
        case
            when {{ is_short_for_blank('text') }} then null
            when numbered_text is null and position('CEDEX' in text) = 0 then text
            else coalesce(
                {{ first_group('numbered_text', '^(' ~ city ~ ') ?[0-9]') }},
                {{ replace_matches(replace_matches('text', '^[0-9]{5} ', ''), from_a_number_on, '') }}
            )
        end as text,
        case
            when {{ ascii_upper('given_town') }} not like 'MARSEILLE%(13)'
                then {{ first_group('numbered_text', district) }}
        end as district,
        case
            when not {{ matches('numbered_text', '^' ~ city ~ ' ?[0-9]') }}
                then {{ first_group('numbered_text', ' ([0-9][0-9AB](?:[0-9]|[0-9]{3})?)$') }}
        end as department
    from numbered
    {{ computed_once() }}
),

-- Brackets after a town may name its department or its country.
town_pieces as (
    select
        town_numbers.given_town,
        nullif({{ town_name('town_numbers.text') }}, '') as name,
        cast(town_numbers.district as integer) as district,
        coalesce(town_numbers.department, departments.area) as department,
        case when departments.area is null then nullif(countries.area, 'FR') end as country
    from town_numbers
    left join area_names as departments
        on town_numbers.aside = departments.spelling and departments.kind = 'department'
    left join area_names as countries
        on
            town_numbers.aside = countries.spelling
            and countries.kind = 'country'
            -- By name only: "Rochelle (La)" is not in Laos.
            and length(countries.spelling) > 3 and countries.spelling >= 'A'
    {{ computed_once() }}
),

-- A spreadsheet drops the leading zero of a code, and a column of floats adds ".0".
coded as (
    select
        *,
        {% for part in ['code', 'postcode'] %}
            {% set code = "split_part(translate(given_" ~ part ~ ", ', ', '.'), '.', 1)" %}
            case
                when {{ code }} not between '0' and '9Z' then null
                when length({{ code }}) = 4 then '0' || {{ code }}
                else {{ ascii_upper(code) }}
            end as {{ part }},
        {% endfor %}
        {{ glued(words("replace(replace(given_department, '.0', ''), ',0', '')")) }} as department,
        {{ glued(words("replace(given_country, '.0', '')")) }} as country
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
                when coded.code is null and coded.department in ('', '99') then town_pieces.country
            end
        ) as country_area,
        coalesce(
            case when {{ matches('coded.code', '^[0-9][0-9AB]') }} then coded.code end,
            departments.area,
            case
                when {{ matches('coded.department', '^[0-9](?![0-9AB])') }} then '0' || coded.department
                when {{ matches('coded.department', '^0[0-9]{2}$') }} then substr(coded.department, 2)
                when {{ matches('coded.department', '^[0-9]') }} then coded.department
                when coded.given_department like '%)'
                    then {{ first_group('coded.department', '[A-Z]([0-9][0-9AB][0-9]?)$') }}
            end,
            case when {{ matches('coded.postcode', '^[0-9]{5}$') }} then coded.postcode end,
            town_pieces.department
        ) as french_code,
        countries.area = 'FR' as says_france
    from coded
    left join town_pieces on coded.given_town = town_pieces.given_town
    left join area_names as countries on coded.country = countries.spelling and countries.kind = 'country'
    left join area_names as country_codes
        on coded.code = country_codes.spelling and country_codes.kind = 'country'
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
            when not {{ matches('code', '^[0-9]{5}$') }} then null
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
        when says_france or french_code in ('97', '98') then false
        when {{ department_of('french_code') }} is not null then false
    end as is_abroad
from located
