{{ config(materialized='incremental') }}

with

given as (
    {{ distinct_values('given_names', ['value']) }}
),

worded as (
    select
        given_value,
        {{ words('given_value') }} as text
    from given
    {{ computed_once() }}
),

untitled as (
    select
        given_value,
        {{ without_title('text') }} as name
    from worded
    {{ computed_once() }}
),

split as (
    select
        *,
        split_part(name, ' ', 1) as first_name
    from untitled
    where not {{ stands_for_unknown('name') }}
),

-- There are far fewer first names than lists of names. The idle `having` tells the planner so.
first_names as (
    select first_name from split
    group by first_name
    having count(*) > 0
),

first_name_keys as (
    select
        first_name,
        {{ hash_key('first_name') }} as first_key,
        {{ hash_key(sound('first_name')) }} as sound_key,
        {{ end_keys('first_name') }}
    from first_names
    {{ computed_once() }}
)

select
    split.given_value,
    split.name,
    first_name_keys.first_key,
    first_name_keys.sound_key,
    first_name_keys.head_key,
    first_name_keys.tail_key,
    {{ next_value_id() }} as value_id,
    {{ batch() }} as batch,
    {{ hash_key("split_part(split.name, ' ', 2)") }} as second_key,
    {{ hash_key("split_part(split.name, ' ', 3)") }} as third_key,
    {{ hash_key(glued('split.name')) }} as name_key
from split
left join first_name_keys on split.first_name = first_name_keys.first_name
