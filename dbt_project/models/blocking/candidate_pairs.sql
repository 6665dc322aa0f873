{{ config(materialized='incremental', pre_hook=[
    "{{ delete_outdated('left_record', changed_records('left')) }}",
    "{{ delete_outdated('right_record', changed_records('right')) }}",
]) }}
-- depends_on: {{ ref('lost_rivals') }}

{% set lefts, rights = ref('left_keys'), ref('right_keys') %}
{% set new_work = [(ref('left_changed_keys'), rights), (lefts, ref('right_changed_keys'))] %}
{% set work = new_work if is_increment() else [(lefts, rights)] %}

with

-- Apart from the judged pairs, so that these joins share one parallel plan and its memory.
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
                and {{ is_hopeful(rule) }}
            {{ 'union' if not loop.last }}
        {% endfor %}
        {{ 'union' if not loop.last }}
    {% endfor %}
)

select * from proposed
{% for left_side, right_side in work %}
    union
    select {{ pair_columns() }}
    from {{ ref('judged_pairs') }} as judged
    inner join {{ left_side }} as l on judged.left_record = l.record_key
    inner join {{ right_side }} as r on judged.right_record = r.record_key
{% endfor %}
