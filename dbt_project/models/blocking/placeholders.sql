{{ config(enabled=not var('drops_hopeless')) }}

{#- A readable value is suspect when it is this many times commoner than is usual for its type. -#}
{%- set excess = 128 -%}

{% for side in ['left', var('right')] | unique %}
    {% for field in var('fields') %}
        {% set given = 'given_' ~ field.parts | reject('eq', 'order') | join(', given_') %}
        {% set bits = field.blocking.bits if field.blocking else 0 %}
        select
            '{{ side }}' as side,
            '{{ field.slot }}' as slot,
            trim(concat_ws(' ', {{ given }})) as value,
            held.is_missing,
            cast(sum(held.records) as integer) as records
        from (
            select
                {{ field.slot }} as value_id,
                {{ field.slot }}__{{ field['keys'][0] }} is null as is_missing,
                count(*) as records
            from {{ ref(side ~ '_keys') }}
            group by 1, 2
            having count(*) > 1
        ) as held
        inner join {{ ref(field.type ~ '_values') }} as known on held.value_id = known.value_id
        group by 3, 4
        having
            sum(held.records) > {{ var('common').records }}
            and (held.is_missing or sum(held.records) > (
                select profiles.records * {{ excess / 2 ** bits }}
                from {{ ref('field_profiles') }} as profiles
                where profiles.side = '{{ side }}'
            ))
        {{ 'union all' if not loop.last }}
    {% endfor %}
    {{ 'union all' if not loop.last }}
{% endfor %}
