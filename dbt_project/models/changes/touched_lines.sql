{{ config(pre_hook="{{ share_out() }}") }}

{% for side in ['left', 'right'] %}
    select
        '{{ side }}' as side,
        line_key,
        file_rank,
        id_hash,
        line_hash
    from {{ source('store', side ~ '_lines') }}
    where {{ 'id_hash in (' ~ touched_ids(side) ~ ')' if is_increment() else 'false' }}
    {{ 'union all' if not loop.last }}
{% endfor %}
