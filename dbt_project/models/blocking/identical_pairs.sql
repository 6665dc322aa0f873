{{ config(enabled=var('right') == 'left') }}
-- depends_on: {{ ref('lost_rivals') }}

{% for left_side, right_side in sides_to_pair() %}
    select
        l.record_key as left_record,
        r.record_key as right_record
    from {{ in_buckets(left_side) }} as l
    inner join {{ in_buckets(right_side) }} as r
        on l.whole_key = r.whole_key and l.way = r.way and l.bucket = r.bucket
    where {{ is_in_order() }}
    {{ 'union all' if not loop.last }}
{% endfor %}
