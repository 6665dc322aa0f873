select
    {{ as_text('null') }} as side,
    cast(null as bigint) as record_key
where false
{% for side in ['left', 'right'] %}
    {% set keys, touched = source('earlier', side ~ '_keys'), touched_ids(side) %}
    {% if is_increment() %}
        union all
        select
            '{{ side }}' as side,
            record_key
        from {{ keys }}
        where id_hash in ({{ touched }})
    {% endif %}
{% endfor %}
