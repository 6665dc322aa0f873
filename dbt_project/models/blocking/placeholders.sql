{{ config(enabled=not var('has_register')) }}

{#- One record in 8 is read first, and a value is counted in full if it has a fifth of its due there. -#}
{%- set one_in, margin = 8, 5 -%}

{% for side in ['left', var('right')] | unique %}
    {% for field in var('fields') %}
        {% set parts = field.parts | reject('eq', 'order') | list %}
        {% set columns = field.slot ~ '__' ~ parts | join(', ' ~ field.slot ~ '__') %}
        {% set value = as_given(field.slot ~ '__', parts) %}
        {% set is_suspect = 'coalesce(' ~ value ~ ' in (select suspects.value from suspects), false)' %}
        {# A readable value is suspect when it is 256 times commoner than is usual for its type. #}
        {% set suspect_share = 256 / 2 ** (field.blocking.bits if field.blocking else 0) %}
        (
            with

            sampled as (
                select
                    {{ value }} as value,
                    count(*) * {{ one_in * margin }} as at_most
                from {{ ref('stg_' ~ side ~ '_records') }}
                where id_hash % {{ one_in }} = 0
                group by {{ columns }}
                having count(*) * {{ one_in * margin }} > {{ var('common').records }}
                {{ computed_once() }}
            ),

            known as (
                select {{ as_given('given_', parts) }} as value
                from {{ ref(field.type ~ '_values') }}
                where {{ field['keys'][0] }}_key is not null
            ),

            suspects as (
                select
                    sampled.value,
                    known.value is null as is_missing,
                    profiles.records * {{ suspect_share }} as usual
                from sampled
                left join known on sampled.value = known.value
                inner join {{ ref('field_profiles') }} as profiles on profiles.side = '{{ side }}'
                where
                    sampled.value != ''
                    and (known.value is null or sampled.at_most > profiles.records * {{ suspect_share }})
            ),

            -- Within coalesce, `in` filters the scan. As a join it may hash every record.
            held as (
                select
                    {{ value }} as value,
                    count(*) as records
                from {{ ref('stg_' ~ side ~ '_records') }}
                where {{ early_filter(is_suspect) }}
                group by {{ columns }}
                having count(*) > {{ var('common').records }}
            )

            select distinct
                '{{ side }}' as side,
                '{{ field.slot }}' as slot,
                held.value,
                held.records,
                suspects.is_missing
            from suspects
            inner join held on suspects.value = held.value
            where suspects.is_missing or held.records > suspects.usual
        )
        {{ 'union' if not loop.last }}
    {% endfor %}
    {{ 'union' if not loop.last }}
{% endfor %}
