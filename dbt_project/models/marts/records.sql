{{ config(materialized='view') }}

{% for side in ['left', 'right'] %}
    select
        files.source,
        files.path as file,
        coalesce(fates.record_id, lines.line_id) as record_id,
        lines.line_key % 4294967296 as line,
        coalesce(fates.fate, 'current') as fate
    from {{ source('store', side ~ '_lines') }} as lines
    inner join {{ source('store', 'files') }} as files
        on {{ quotient('lines.line_key', 4294967296) }} = files.file_id
    left join {{ ref('stg_line_fates') }} as fates on lines.line_key = fates.line_key
    where fates.fate is null or fates.fate != 'conflict'
    {{ 'union all' if not loop.last }}
{% endfor %}
