with

{% for side in ['left', 'right'] %}
    {{ side }}_repeated_hashes as materialized (
        select {{ long_hash('record_id') }} as id_hash
        from {{ source('store', side ~ '_lines') }}
        group by 1
        having count(*) > 1
    ),
{% endfor %}

lines as (
    {% for side in ['left', 'right'] %}
        select
            '{{ side }}' as side,
            line_key,
            file_rank,
            record_id,
            ids_can_be_shared,
            content,
            name_mark,
            birth_mark
        from {{ source('store', side ~ '_lines') }}
        where
            {{ long_hash('record_id') }} in (
                select repeated.id_hash from {{ side }}_repeated_hashes as repeated
            )
        {{ 'union all' if not loop.last }}
    {% endfor %}
),

-- A later file corrects a line if it keeps either mark. With neither, it is another person.
outdated as (
    select
        *,
        file_rank < greatest(
            max(file_rank) over (partition by side, record_id, name_mark),
            max(file_rank) over (partition by side, record_id, birth_mark)
        )
        or line_key < max(line_key) over (
            partition by side, record_id, file_rank, content
        ) as is_outdated
    from lines
),

contested as (
    select
        *,
        not is_outdated
        and sum(case when is_outdated then 0 else 1 end) over (partition by side, record_id) > 1
            as is_contested
    from outdated
)

select
    side,
    line_key,
    case
        when is_contested and ids_can_be_shared then record_id || '-' || left(md5(content), 8)
        else record_id
    end as record_id,
    case
        when is_outdated then 'repeat'
        when is_contested and not ids_can_be_shared then 'conflict'
        else 'current'
    end as fate
from contested
where is_outdated or is_contested
