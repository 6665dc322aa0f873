{{ config(materialized='view') }}

{%- set serial = serial_date('given_value', 'given_order') %}

with

given as (
    {{ distinct_values('birth_date', ['value', 'year', 'month', 'day', 'order']) }}
),

written as (
    select
        *,
        case when given_value = '' then 'ymd' else left(given_order, 3) end as day_order,
        case
            when given_value != '' then translate(coalesce({{ serial }}, given_value), '?/', 'X-')
            else concat_ws(
                '-',
                {% for part in ['year', 'month', 'day'] %}
                    coalesce(nullif(split_part(given_{{ part }}, '.', 1), ''), '0'){{ ',' if not loop.last }}
                {% endfor %}
            )
        end as written
    from given
    {{ computed_once() }}
),

worded as (
    select
        *,
        case
            when {{ matches('written', '^[0-9]+(?:-[0-9]+)*$') }} then replace(written, '-', ' ')
            else {{ date_words('written') }}
        end as text
    from written
    {{ computed_once() }}
),

-- In eight digits, only a year can put 18, 19 or 20 in fifth and sixth place.
spaced as (
    select
        *,
        case
            when position(' ' in text) between 1 and 5 then text
            when {{ matches('text', '^[0-9]{3,4}(?:18|19|20)[0-9]{2}(?: |$)') }}
                then {{ replace_matches('text', '^([0-9]{1,2})([0-9]{2})([0-9]{4})(?= |$)', '\\1 \\2 \\3') }}
            when {{ matches('text', '^[0-9]{8}(?:[0-9]{6})?(?: |$)') }}
                then concat_ws(' ', left(text, 4), substr(text, 5, 2), substr(text, 7, 2))
            when given_order like '%six' and {{ matches('text', '^[0-9]{5,6}$') }}
                then {{ replace_matches("lpad(text, 6, '0')", '(..)(..)(..)', '\\1 \\2 \\3') }}
            when length(text) = 6 and {{ matches('text', '^(?:18|19|20)[0-9]{4}$') }}
                then left(text, 4) || ' ' || right(text, 2)
            else text
        end as pieces
    from worded
    where not {{ is_short_for_blank('text') }}
    {{ computed_once() }}
),

split as (
    select
        *,
        split_part(pieces, ' ', 1) as one,
        split_part(pieces, ' ', 2) as two,
        split_part(pieces, ' ', 3) as three
    from spaced
    {{ computed_once() }}
),

laid_out as (
    select
        *,
        case
            when length(one) = 4 and one < 'A' then 'ymd'
            when length(two) = 4 and two < 'A' and three = '' then 'my'
            -- A spreadsheet shows March 1935 as Mar-35.
            when length(two) = 2 and three = '' and (one between 'A' and 'W' or two between '32' and '99')
                then 'my'
            when one between 'A' and 'W' then 'mdy'
            when two between 'A' and 'W' then 'dmy'
            else day_order
        end as layout
    from split
    {{ computed_once() }}
)

select
    given_value,
    given_year,
    given_month,
    given_day,
    given_order,
    case layout when 'ymd' then one when 'my' then two else three end as year_text,
    case when layout in ('mdy', 'my') then one else two end as month_text,
    case layout when 'dmy' then one when 'mdy' then two when 'my' then '' else three end as day_text
from laid_out
{{ computed_once() }}
