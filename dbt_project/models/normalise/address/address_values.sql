{{ config(materialized='incremental') }}

{%- set kinds = {
    'ALL': 'ALLEE', 'AVE': 'AVENUE, AV', 'BLVD': 'BOULEVARD, BD, BLD, BOUL', 'CHE': 'CHEMIN, CHEM', 'CIR': 'CIRCLE',
    'CRES': 'CRESCENT', 'CRS': 'COURS', 'CT': 'COURT', 'DR': 'DRIVE, DOCTEUR, DOCTOR', 'FG': 'FAUBOURG, FBG',
    'HWY': 'HIGHWAY', 'IMP': 'IMPASSE', 'LN': 'LANE', 'PKWY': 'PARKWAY', 'PL': 'PLACE, PLATZ', 'RD': 'ROAD',
    'RTE': 'ROUTE', 'RUE': 'R', 'SQ': 'SQUARE', 'ST': 'STREET, STR, STRASSE, SAINT', 'TER': 'TERRACE', 'WAY': 'WY',
} -%}
{%- set forms = {
    'N': 'NORTH', 'S': 'SOUTH', 'E': 'EAST', 'W': 'WEST', 'NE': 'NORTHEAST', 'NW': 'NORTHWEST', 'SE': 'SOUTHEAST',
    'SW': 'SOUTHWEST', '1ST': 'FIRST', '2ND': 'SECOND', '3RD': 'THIRD', '4TH': 'FOURTH', '5TH': 'FIFTH', '6TH': 'SIXTH',
    '7TH': 'SEVENTH', '8TH': 'EIGHTH', '9TH': 'NINTH', '10TH': 'TENTH',
    'APT': 'APARTMENT, APPARTEMENT, APPT, APP, FLAT, UNIT, WOHNUNG, WHG', 'BAT': 'BATIMENT, BUILDING, BLDG',
    'ESC': 'ESCALIER', 'FL': 'FLOOR, ETAGE, ETG', 'GAL': 'GENERAL, GEN', 'MAL': 'MARECHAL', 'MT': 'MOUNT',
    'PDT': 'PRESIDENT', 'STE': 'SAINTE, SUITE',
} -%}
{%- set small_words = ['D', 'DE', 'DES', 'DU', 'L', 'LA', 'LE', 'LES', 'OF', 'THE'] -%}
{%- set parts = ['APT', 'BAT', 'ESC', 'FL', 'STE'] -%}
{%- set flat = '(?:(?:' ~ parts | join('|') ~ ') )+(?:[A-Z]?[0-9]+[A-Z]?|[A-Z])' -%}
{%- set inside = '(?:^| )(?:' ~ flat ~ '|[0-9]+[A-Z]{1,3} FL)(?= |$)' -%}
{%- set repeat = '[A-Z]|BIS|TER| BIS| TER| [A-Z]$| [ABCT](?= (?:' ~ kinds | join('|') ~ ') )' -%}
{%- set door = '(?:^NO? |^| )0*([0-9]+)(?:' ~ repeat ~ ')?(?= |$)' -%}
{%- set opening = 'coalesce(' ~ first_group('street', '[0-9]+|[^ 0-9]{3}') ~ ', street)' -%}
{#- German writes the kind of street on to its name. -#}
{%- set spaced = replace_rare('text', ['STR', 'PLATZ'], '(?<=[A-Z]{3})(STR|STRASSE|PLATZ)(?= |$)', ' \\1') -%}
{#- Without its commonest marks, an address takes the short way through words(). -#}
{%- set later = replace_each('substr(given_value, 2)', {'#': ' APT ', '.': ' ', ',': ' ', '  ': ' '}) -%}
{%- set unpunctuated = 'rtrim(left(given_value, 1) || ' ~ later ~ ')' -%}
{#- A leading number that nothing can repeat needs no `door`, which is costly. -#}
{%- set plain_door = '^[1-9][0-9]* (?:[^BT ][^ ]|B[^I ]|T[^E ]|[NSEW] )' -%}

with

worded as (
    {{ worded_values('address', unpunctuated) }}
),

shortened as (
    select
        given_value,
        {{ abbreviated(spaced, dict(kinds, **forms)) }} as text
    from worded
    {{ computed_once() }}
),

-- The number of a flat is not that of the door.
outside as (
    select
        given_value,
        {{ without_words('text', small_words) }} as text,
        trim({{ replace_rare('text', parts, inside) }}) as building
    from shortened
    {{ computed_once() }}
),

marked as (
    select
        *,
        {{ matches('building', plain_door) }} as is_plain
    from outside
    {{ computed_once() }}
),

numbered as (
    select
        given_value,
        text,
        case
            when is_plain then split_part(building, ' ', 1)
            else {{ first_group('building', door) }}
        end as number,
        case
            when is_plain then substr(building, position(' ' in building) + 1)
            else {{ replace_first('building', door) }}
        end as rest
    from marked
    {{ computed_once() }}
),

-- The kind of street is often left out or mistaken. It stays where it is the name: Court Street, Avenue D.
split as (
    select
        given_value,
        text,
        number,
        coalesce(nullif({{ without_words('rest', kinds | list + small_words) }}, ''), trim(rest)) as street
    from numbered
    {{ computed_once() }}
)

select
    given_value,
    text,
    number,
    {{ value_columns() }},
    {{ replace_matches('street', '(?<=[0-9])(?:ST|ND|RD|TH)(?= |$)', '') }} as street,
    {{ hash_key(glued('text')) }} as address_key,
    {{ hash_key("coalesce(number, '') || " ~ opening) }} as door_key
from split
