{#
    A side's records, with the blanks filled from their social security numbers. A widow or a child may be listed
    under another's number, so one that disagrees with anything in its row, or cannot be checked, supplies nothing.
#}
{% macro filled_from_nir(side, records) -%}
    {%- set supplied = var('nir_fields') | selectattr('side', 'eq', side) | list -%}
    {%- set disagrees = {
        'sex': 'own_sex.value_id is not null and own_sex.sex is distinct from nir_sex.sex',
        'birth_date': 'own_birth_date.value_id is not null and own_birth_date.known_key is null
            or own_birth_date.year_key != nir_birth_date.year_key or own_birth_date.month != nir_birth_date.month',
        'birth_place': 'own_birth_place.town_key != nir_birth_place.town_key
            or own_birth_place.is_abroad != nir_birth_place.is_abroad
            or own_birth_place.area not in (nir_birth_place.area, nir_birth_place.stated_area)',
    } -%}
    {%- set lacks = {
        'sex': 'own_sex.value_id is null',
        'birth_date': 'own_birth_date.value_id is null',
        'birth_place': 'own_birth_place.town is null and (own_birth_place.area is null or nir_birth_place.town is not null)',
    } -%}
    {%- if not supplied -%}
    {{ records }}
    {%- else -%}
    (
        select
            records.record_key,
            records.id_hash
            {%- for field in var('fields') %}{% for reading in field.readings[side] %}{% for part in field.parts %},
            {% if reading in supplied | map(attribute='slot') -%}
            case
                when {% for other in supplied %}{{ disagrees[other.type] }}{{ ' or ' if not loop.last }}{% endfor %}
                    then records.{{ reading }}__{{ part }}
                when nir_{{ field.type }}.value_id is not null and {{ lacks[field.type] }}
                    then records.nir_{{ reading }}__{{ part }}
                else records.{{ reading }}__{{ part }}
            end as {% else %}records.{% endif %}{{ reading }}__{{ part }}
            {%- endfor %}{% endfor %}{% endfor %}
        from {{ records }} as records
        {%- for field in supplied %}
        {{ join_values(field, side, field.slot, 'own_' ~ field.type) }}
        {{ join_values(field, side, 'nir_' ~ field.slot, 'nir_' ~ field.type) }}
        {%- endfor %}
        {{ computed_once() }}
    )
    {%- endif -%}
{%- endmacro %}
