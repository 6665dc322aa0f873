{{ config(materialized='incremental') }}

{%- set given = 'given_value, given_year, given_month, given_day, given_order' -%}
{%- set small_keys = {
    'known': 'coalesce(short_year, month, day)',
    'year': 'short_year',
    'decade': quotient('year', 10),
    'month_day': 'month * 100 + day',
    'day_month': 'day * 100 + month',
    'year_month': 'short_year * 100 + month',
    'year_day': 'short_year * 100 + day',
} -%}

with

named as (
    select
        *,
        {{ month_number('month_text') }} as month_number,
        -- 14/03/00 has a year, but 00/00/00 and a spreadsheet's 00/01/00 have none.
        length(year_text) = 2 and year_text between '00' and '99'
        and (year_text != '00' or month_text not in ('0', '00', 'XX') and day_text not in ('0', '00'))
            as lacks_century
    from {{ ref('birth_date_pieces') }}
    {{ computed_once() }}
),

numbered as (
    select
        {{ given }},
        lacks_century,
        coalesce({{ date_piece('year_text') }}, case when lacks_century then 0 end) as year,
        {{ date_piece('month_number') }} as month,
        {{ date_piece('day_text') }} as day
    from named
    {{ computed_once() }}
),

judged as (
    select
        *,
        (year is null or lacks_century and year >= 0 or year between 1100 and 2099)
        and coalesce(month, 1) between 1 and 12
        and coalesce(day, 1) between 1 and case
            when month in (4, 6, 9, 11) then 30
            when month = 2 and year % 4 > 0 then 28
            when month = 2 and year % 100 = 0 and year % 400 > 0 and not lacks_century then 28
            when month = 2 then 29
            else 31
        end as is_valid
    from numbered
    where
        coalesce(year, month, day) is not null
        -- What databases and spreadsheets store for "no date".
        and coalesce(year * 10000 + month * 100 + day, 0) not in (
            101, 10101, 17530101, 18000101, 18991230, 18991231, 19000101, 99991231
        )
),

kept as (
    select
        {{ given }},
        case when is_valid and not lacks_century then year end as year,
        case when is_valid then year % 100 end as short_year,
        case when is_valid then month end as month,
        case when is_valid then day end as day,
        -- Even of an invalid date, which may be one slip away from the right one.
        case
            when not lacks_century and least(year, month, day) > 0
                then {{ as_text('year * 10000 + month * 100 + day') }}
        end as digits
    from judged
    {{ computed_once() }}
)

-- Keys leave the century out, so that a two-digit year meets the whole one.
select
    {{ given }},
    year,
    month,
    day,
    digits,
    {{ next_value_id() }} as value_id,
    {{ batch() }} as batch,
    given_order = 'dmy nir' as is_from_nir,
    {{ days_between('make_date(1800, 1, 1)', 'make_date(year, month, day)') }} as day_number,
    {% for key, number in small_keys.items() %}
        cast({{ number }} as smallint) as {{ key }}_key,
    {% endfor %}
    short_year * 10000 + month * 100 + day as date_key
from kept
