{{ config(materialized='incremental') }}

{% for side in ['left', 'right'] %}
    {% set records = ref('stg_' ~ side ~ '_records') %}
    select
        '{{ side }}' as side,
        record_key
    from (
        select record_key from {{ records }}
        where {{ 'id_hash in (' ~ touched_ids(side) ~ ')' if is_increment() else 'false' }}
        {% if is_increment() %}
            union all
            select record_key from {{ source('earlier', side ~ '_keys') }}
            where id_hash in ({{ touched_ids(side) }})
        {% endif %}
    ) as now_and_before
    group by record_key
    having count(*) = 1
    {{ 'union all' if not loop.last }}
{% endfor %}
