{{ config(materialized='view') }}

{% for side in ['left', 'right'] %}
    select
        files.source,
        files.path as file,
        coalesce(repeated.record_id, lines.record_id) as record_id,
        lines.line_key % 4294967296 as line,
        repeated.fate is null or repeated.fate = 'current' as is_current
    from {{ source('store', side ~ '_lines') }} as lines
    inner join {{ source('store', 'files') }} as files on lines.line_key / 4294967296 = files.file_id
    left join {{ ref('stg_repeated_lines') }} as repeated on lines.line_key = repeated.line_key
    where repeated.fate is null or repeated.fate != 'conflict'
    {{ 'union all' if not loop.last }}
{% endfor %}
