{{ config(pre_hook="{{ join_in_small_pieces(ref('common_signatures')) }}") }}
-- depends_on: {{ ref('lost_rivals') }}

select
    left_record,
    right_record
from {{ ref('judged_pairs') }}
{% if var('has_neighbours') %}
    union
    select
        left_record,
        right_record
    from {{ source('earlier', 'neighbours') }}
{% endif %}
{% if var('signs_words') %}
    union
    select
        left_record,
        right_record
    from {{ ref('word_pairs') }}
{% endif %}
{% for left_side, right_side in sides_to_pair() %}
    {% for rule in var('signatures') %}
        union
        select
            l.record_key as left_record,
            r.record_key as right_record
        from {{ left_side }} as l
        inner join {{ right_side }} as r
            -- From the statistics of each key alone, the planner would often hash the larger side.
            on {{ shares_signature(rule, ' + 0') }}
        where
            -- `not in` filters the scan, whereas `not exists` may be put off until after the join.
            {{ signature('l', rule.left) }} not in (
                select common.signature from {{ ref('common_signatures') }} as common
                where common.rule = {{ loop.index }}
            )
            and {{ is_in_order() }}
            and {{ is_hopeful(rule) }}
    {% endfor %}
{% endfor %}
{% if var('right') == 'left' %}
    union
    select
        left_record,
        right_record
    from {{ ref('identical_pairs') }}
{% endif %}
