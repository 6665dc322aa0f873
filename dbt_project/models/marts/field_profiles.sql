{% for side in ['left', 'right'] %}
    select
        '{{ side }}' as side,
        {% for field in var('fields') %}
            count({{ field.slot }}) as {{ field.slot }}__given,
            count({{ field.slot }}) - count({{ field.slot }}__{{ field['keys'][0] }})
                as {{ field.slot }}__unreadable,
        {% endfor %}
        bit_xor(record_key) as fingerprint,
        count(*) as records
    from {{ ref(side ~ '_keys') }}
    {{ 'union all' if not loop.last }}
{% endfor %}
