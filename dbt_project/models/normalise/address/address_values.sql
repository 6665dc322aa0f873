{{ config(materialized='incremental') }}

{%- set kinds = {
    'ALL': 'ALLEE', 'AVE': 'AVENUE, AV', 'BLVD': 'BOULEVARD, BD, BLD', 'CHE': 'CHEMIN, CHEM', 'CRES': 'CRESCENT',
    'CRS': 'COURS', 'CT': 'COURT', 'DR': 'DRIVE', 'FG': 'FAUBOURG, FBG', 'HWY': 'HIGHWAY', 'IMP': 'IMPASSE',
    'LN': 'LANE', 'PKWY': 'PARKWAY', 'PL': 'PLACE', 'RD': 'ROAD', 'RTE': 'ROUTE', 'RUE': 'R', 'SQ': 'SQUARE',
    'ST': 'STREET, STR, STRASSE, SAINT', 'TER': 'TERRACE',
} -%}
{%- set forms = {
    'N': 'NORTH', 'S': 'SOUTH', 'E': 'EAST', 'W': 'WEST', 'APT': 'APARTMENT, APPARTEMENT, APPT, FLAT, UNIT',
    'BAT': 'BATIMENT', 'GAL': 'GENERAL', 'MAL': 'MARECHAL', 'MT': 'MOUNT', 'STE': 'SAINTE, SUITE',
} -%}
{%- set small_words = ['D', 'DE', 'DES', 'DU', 'L', 'LA', 'LE', 'LES', 'OF', 'THE'] -%}
{%- set inside = '(?:^| )(?:APT|BAT|STE) [0-9]+[A-Z]?(?= |$)' -%}
{%- set door = '(?:^| )([0-9]+)(?:[A-Z]|BIS|TER| BIS| TER)?(?= |$)' -%}

with

worded as (
    {{ worded_values('address') }}
),

shortened as (
    select
        given_value,
        {{ without_words(abbreviated('text', dict(kinds, **forms)), small_words) }} as text
    from worded
    {{ computed_once() }}
),

-- The number of a flat is not that of the door. The kind of street is often left out or mistaken.
split as (
    select
        given_value,
        text,
        {{ first_group(replace_matches('text', inside, ''), door) }} as number,
        {{ without_words(replace_first(replace_matches('text', inside, ''), door), kinds | list) }} as street
    from shortened
    {{ computed_once() }}
)

select
    given_value,
    text,
    number,
    {{ value_columns() }},
    {{ replace_matches('street', '(?<=[0-9])(?:ST|ND|RD|TH)(?= |$)', '') }} as street,
    {{ hash_key(glued('text')) }} as address_key,
    {{ hash_key("coalesce(number, '') || " ~ first_group('street', '[^ ]{3}|[0-9]+')) }} as door_key
from split
