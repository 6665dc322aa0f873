{{ config(tags=['counted']) }}

with

sampled as {{ inlined_cte() }} (
    {% for side in ['left', 'right'] %}
        select
            {% for column in var('counts') | map(attribute='columns') | sum(start=[]) | unique %}
                {{ column }},
            {% endfor %}
            {{ 1 if side == 'left' else 0 }} as is_left
        from {{ ref(side ~ '_sample') }}
        where draw <= counted
        {{ 'union all' if not loop.last }}
    {% endfor %}
)

{% for count in var('counts') %}
    {% set value, context = (count.columns + ['cast(null as integer)'])[:2] %}
    select
        '{{ count.slot }}' as slot,
        '{{ count.name }}' as name,
        -- Values seen once are most of the rows, and only their total matters.
        case when total_count > 1 then value end as value,
        context,
        cast(sum(left_count) as integer) as left_count,
        cast(sum(total_count) as integer) as total_count
    from (
        select
            {{ value }} as value,
            {{ context }} as context,
            sum(is_left) as left_count,
            count(*) as total_count
        from sampled
        where {{ value }} is not null
        group by 1, 2
    ) as counted
    group by 3, 4
    union all
{% endfor %}
-- Some types count nothing.
select
    '' as slot,
    '' as name,
    0 as value,
    0 as context,
    0 as left_count,
    0 as total_count
where false
