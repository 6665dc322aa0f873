{{ config(
    materialized='incremental',
    pre_hook="{{ delete_outdated('(side, id_hash)', 'select * from ' ~ source('earlier', 'touched_ids')) }}",
) }}

with

{% for side in ['left', 'right'] %}
    {% set lines = source('store', side ~ '_lines') %}
    {% set touched = "(select * from " ~ ref('touched_lines') ~ " where side = '" ~ side ~ "') as touched" %}
    {{ side }}_exceptions as {{ stored_cte() }} (
        select id_hash
        from (
            select id_hash
            from (
                select id_hash from {{ whole_or_changes(lines, touched) }}
                union all
                select id_hash from {{ source('store', 'opposition') }}
                where side = '{{ side }}'
            ) as mentions
            -- Nearly all ids are distinct, and sorting those is far quicker than hashing them.
            {{ sorted_for_grouping('id_hash') }}
        ) as sorted
        group by id_hash
        having count(*) > 1
    ),
{% endfor %}

lines as (
    {% for side in ['left', 'right'] %}
        select
            '{{ side }}' as side,
            line_key,
            file_rank,
            line_id,
            id_hash,
            line_hash,
            ids_can_be_shared,
            content,
            name_mark,
            birth_mark
        from {{ source('store', side ~ '_lines') }}
        where
            id_hash in (select exceptions.id_hash from {{ side }}_exceptions as exceptions)
            {{ 'and ' ~ in_touched_file(side) if is_increment() }}
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

-- A later file corrects a line if it keeps either mark. With neither, it is another person.
outdated as (
    select
        *,
        file_rank < greatest(
            max(file_rank) over (partition by side, id_hash, line_id, name_mark),
            max(file_rank) over (partition by side, id_hash, line_id, birth_mark)
        )
        or line_key < max(line_key) over (
            partition by side, id_hash, line_id, file_rank, content
        ) as is_outdated
    from lines
),

contested as (
    select
        *,
        not is_outdated
        and sum(case when is_outdated then 0 else 1 end) over (partition by side, id_hash, line_id) > 1
            as is_contested
    from outdated
)

select
    contested.side,
    contested.line_key,
    contested.id_hash,
    case
        when contested.is_contested and contested.ids_can_be_shared
            then contested.line_id || '-' || left(md5(contested.content), 8)
        else contested.line_id
    end as record_id,
    -- Under another id, it is another record.
    ~contested.line_hash as record_key,
    case
        when contested.is_outdated then 'repeat'
        when opposition.id_hash is not null then 'opposed'
        when contested.is_contested and not contested.ids_can_be_shared then 'conflict'
        else 'current'
    end as fate
from contested
left join {{ source('store', 'opposition') }} as opposition
    on contested.side = opposition.side and contested.id_hash = opposition.id_hash
where contested.is_outdated or contested.is_contested or opposition.id_hash is not null
