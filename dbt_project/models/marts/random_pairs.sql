{{ config(tags=['sampled']) }}

with

-- Opposite orders, since two sources may use the same ids for the same people.
{% for side, direction in {'left': 'asc', 'right': 'desc'}.items() %}
    {{ side }}_drawn as (
        select
            *,
            row_number() over (order by draw {{ direction }}) as turn
        from (
            select * from {{ ref(side ~ '_sample') }}
            order by draw {{ direction }}
            limit 20000
        ) as drawn
    ){{ ',' if not loop.last }}
{% endfor %}

select {{ pair_columns() }}
from left_drawn as l
inner join right_drawn as r on l.turn = r.turn
