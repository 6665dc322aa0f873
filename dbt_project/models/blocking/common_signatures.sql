{{ config(tags=['counted']) }}

{%- set most_records, most_on_the_smaller_side = var('common').records, var('common').smaller_side -%}

{% for rule in var('signatures') %}
    select
        {{ loop.index }} as rule,
        frequent.signature,
        cast(round(frequent.records) as integer) as left_records,
        cast(round(sum(1 / r.fraction)) as integer) as right_records
    from (
        select
            {{ signature('l', rule.left) }} as signature,
            count(*) / min(l.fraction) as records
        from {{ ref('left_sample') }} as l
        group by signature
        having {{ 'count(*) / min(l.fraction) > ' ~ most_on_the_smaller_side if rule.left else 'false' }}
        {{ computed_once() }}
    ) as frequent
    inner join {{ right_hand('sample') }} as r on frequent.signature = {{ signature('r', rule.right) }}
    group by frequent.signature, frequent.records
    having
        sum(1 / r.fraction) > greatest({{ most_on_the_smaller_side }}, {{ most_records }} - frequent.records)
    {{ 'union all' if not loop.last }}
{% endfor %}
