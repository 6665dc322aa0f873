{{ config(materialized='incremental') }}

{%- set married = ' (?:EPOUSE|EPSE|EP|VEUVE|VVE|DIVORCEE|DIV|(?:NOM D )?USAGE|DITE?) ' -%}
{%- set particles = [
    'D', 'DA', 'DE', 'DEL', 'DELLA', 'DES', 'DI', 'DO', 'DOS', 'DU', 'L', 'LA', 'LE', 'LES', 'ST', 'SAINT',
    'AIT', 'AL', 'BEN', 'EL', 'OULD', 'DEN', 'DER', 'VAN', 'VON', 'MAC', 'MC', 'O', 'ET', 'Y',
] -%}

with

given as (
    {{ distinct_values('surname', ['value']) }}
),

worded as (
    select
        given_value,
        -- "M." is a title only with its full stop: M BAREK is a surname.
        case
            when given_value like 'M. %' then {{ words('substr(given_value, 4)') }}
            else {{ words('given_value') }}
        end as text
    from given
    {{ computed_once() }}
),

-- "Dupont épouse Martin" and "Martin née Dupont" become DUPONT<MARTIN and MARTIN>DUPONT.
marked as (
    select
        given_value,
        case
            when position(' ' in text) = 0 then text
            else replace(
                {{ replace_matches("' ' || " ~ without_title('text'), married, '<') }}, ' NEE ', '>'
            )
        end as text
    from worded
    {{ computed_once() }}
),

split as (
    select
        given_value,
        trim(split_part(split_part(text, '>', -1), '<', 1)) as name,
        coalesce(
            nullif(split_part(replace(text, '>', '<<<'), '<', 2), ''),
            case when position('>' in text) > 0 then nullif(trim(split_part(text, '>', 1)), '') end
        ) as other
    from marked
    {{ computed_once() }}
),

-- In "Veuve Martin" and "X épouse Martin", the married name is the only one.
named as (
    select
        given_value,
        case when {{ stands_for_unknown('name') }} then other else name end as name,
        case when not {{ stands_for_unknown('name') }} then other end as other
    from split
    where other is not null or not {{ stands_for_unknown('name') }}
    {{ computed_once() }}
)

select
    given_value,
    name,
    other,
    {{ next_value_id() }} as value_id,
    {{ batch() }} as batch,
    case
        when position(' ' in name) = 0 then name
        else nullif({{ without_words('name', particles) }}, '')
    end as core,
    {{ hash_key(glued('name')) }} as name_key,
    {{ hash_key(glued('other')) }} as other_key,
    {{ hash_key(sound('name')) }} as sound_key,
    {{ end_keys('name') }}
from named
