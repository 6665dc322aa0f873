{{ config(materialized='incremental', pre_hook=[
    "{{ delete_outdated('left_record', reblocked_records()) }}",
    "{{ delete_outdated('right_record', changed_records(var('right'))) }}",
]) }}
-- depends_on: {{ ref('lost_rivals') }}

{% set work = sides_to_pair() %}

with

pairs as (
    select * from {{ ref('rule_pairs') }}
    union
    select * from {{ ref('judged_pairs') }}
    {% if var('has_neighbours') %}
        union
        select
            left_record,
            right_record
        from {{ source('earlier', 'neighbours') }}
    {% endif %}
    {% if var('signs_words') %}
        union
        select * from {{ ref('word_pairs') }}
    {% endif %}
    {% for left_side, right_side in work if var('right') == 'left' %}
        union
        select
            l.record_key as left_record,
            r.record_key as right_record
        from {{ in_buckets(left_side) }} as l
        inner join {{ in_buckets(right_side) }} as r
            on l.whole_key = r.whole_key and l.way = r.way and l.bucket = r.bucket
        where {{ is_in_order() }}
    {% endfor %}
)

{% for left_side, right_side in work %}
    select {{ pair_columns() }}
    from pairs
    inner join {{ left_side }} as l on pairs.left_record = l.record_key
    inner join {{ right_side }} as r on pairs.right_record = r.record_key
    {{ 'union' if not loop.last }}
{% endfor %}
