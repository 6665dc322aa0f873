with

-- Opposite orders, since two sources may use the same ids for the same people.
{% for side, direction in {'left': 'asc', 'right': 'desc'}.items() %}
    {{ side }}_sample as (
        select
            *,
            row_number() over (order by draw {{ direction }}) as turn
        from (
            select * from {{ ref(side ~ '_keys') }}
            order by draw {{ direction }}
            limit 20000
        ) as drawn
    ){{ ',' if not loop.last }}
{% endfor %}

select {{ pair_columns() }}
from left_sample as l
inner join right_sample as r on l.turn = r.turn
