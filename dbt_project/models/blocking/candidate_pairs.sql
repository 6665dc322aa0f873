{{ config(materialized='incremental', pre_hook=[
    "{{ delete_outdated('left_record', reblocked_records()) }}",
    "{{ delete_outdated('right_record', changed_records(var('right'))) }}",
]) }}
-- depends_on: {{ ref('lost_rivals') }}

{% set lefts, rights = ref('left_keys'), right_hand('keys') %}
{% set new_work = [(reblocked_keys(), rights), (lefts, right_hand('changed_keys'))] %}
{% set work = new_work if is_increment() else [(lefts, rights)] %}

with

-- Apart from the listed pairs, so that these joins share one parallel plan and its memory.
proposed as (
    {% for left_side, right_side in work %}
        {% for rule in var('signatures') %}
            select {{ pair_columns() }}
            from {{ left_side }} as l
            inner join {{ right_side }} as r
                on {{ shares_signature(rule) }}
            where
                -- `not in` filters the scan, whereas `not exists` may be put off until after the join.
                {{ signature('l', rule.left) }} not in (
                    select common.signature from {{ ref('common_signatures') }} as common
                    where common.rule = {{ loop.index }}
                )
                and {{ is_in_order() }}
                and {{ is_hopeful(rule) }}
            {{ 'union' if not loop.last }}
        {% endfor %}
        {{ 'union' if not loop.last }}
    {% endfor %}
),

listed as (
    select * from {{ ref('judged_pairs') }}
    {% if var('has_neighbours') %}
        union all
        select
            left_record,
            right_record
        from {{ source('earlier', 'neighbours') }}
    {% endif %}
    {% if var('signs_words') %}
        union all
        select * from {{ ref('word_pairs') }}
    {% endif %}
)

select * from proposed
{% for left_side, right_side in work %}
    union
    select {{ pair_columns() }}
    from listed
    inner join {{ left_side }} as l on listed.left_record = l.record_key
    inner join {{ right_side }} as r on listed.right_record = r.record_key
{% endfor %}
{% for left_side, right_side in work if var('right') == 'left' %}
    union
    select {{ pair_columns() }}
    from {{ in_buckets(left_side) }} as l
    inner join {{ in_buckets(right_side) }} as r
        on l.whole_key = r.whole_key and l.way = r.way and l.bucket = r.bucket
    where {{ is_in_order() }}
{% endfor %}
