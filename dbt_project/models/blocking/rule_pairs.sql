{{ config(pre_hook="{{ join_in_small_pieces(ref('common_signatures')) }}") }}
-- depends_on: {{ ref('lost_rivals') }}

{% for left_side, right_side in sides_to_pair() %}
    {% for rule in var('signatures') %}
        select
            l.record_key as left_record,
            r.record_key as right_record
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
