{{ config(tags=['sampled']) }}

{% set wanted = 20000 %}

with

-- Opposite orders, since two sources may use the same ids for the same people.
{% for side, direction in {'left': 'asc', 'right': 'desc'}.items() %}
    {{ side }}_drawn as (
        select
            *,
            row_number() over (order by draw {{ direction }}, record_key asc) as turn
        from (
            select * from {{ ref('left_sample') if side == 'left' else right_hand('sample') }}
            order by draw {{ direction }}, record_key asc
            limit {{ wanted }}
        ) as drawn
    ),
{% endfor %}

-- Small sources are dealt into fewer piles, and each record meets several others.
piles as (
    select greatest(1, {{ quotient('count(*) * (select count(*) from right_drawn)', wanted) }}) as piles
    from left_drawn
),

{% for side in ['left', 'right'] %}
    {{ side }}_dealt as (
        select
            *,
            turn % (select piles.piles from piles) as pile
        from {{ side }}_drawn
    ){{ ',' if not loop.last }}
{% endfor %}

select {{ pair_columns() }}
from left_dealt as l
inner join right_dealt as r on l.pile = r.pile
where {{ is_in_order() }}
