{{ config(enabled=not var('has_register')) }}

{% for side in ['left', var('right')] | unique %}
    {% for field in var('fields') %}
        {% set parts = field.parts | reject('eq', 'order') | list %}
        {% set columns = field.slot ~ '__' ~ parts | join(', ' ~ field.slot ~ '__') %}
        {# A readable value is suspect when it is 256 times commoner than is usual for its type. #}
        {% set suspect_share = 256 / 2 ** (field.blocking.bits if field.blocking else 0) %}
        (
            with

            held as (
                select
                    {{ as_given(field.slot ~ '__', parts) }} as value,
                    count(*) as records
                from {{ ref('stg_' ~ side ~ '_records') }}
                group by {{ columns }}
                having count(*) > {{ var('common').records }}
            ),

            known as (
                select {{ as_given('given_', parts) }} as value
                from {{ ref(field.type ~ '_values') }}
                where {{ field['keys'][0] }}_key is not null
            )

            select
                profiles.side,
                '{{ field.slot }}' as slot,
                held.value,
                held.records,
                known.value is null as is_missing
            from held
            left join known on held.value = known.value
            inner join {{ ref('field_profiles') }} as profiles on profiles.side = '{{ side }}'
            where
                held.value != ''
                and (known.value is null or held.records > profiles.records * {{ suspect_share }})
        )
        {{ 'union' if not loop.last }}
    {% endfor %}
    {{ 'union' if not loop.last }}
{% endfor %}
