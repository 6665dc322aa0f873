{#- Past one field that differs and one that is only close, no score can reach a review. -#}
{%- set most_disagreement = 3 -%}

{% for signature in var('signatures') %}
    select {{ pair_columns() }}
    from {{ ref('left_keys') }} as l
    inner join {{ ref('right_keys') }} as r
        on
            {% for key in signature.left %}
                {{ 'and' if not loop.first }} l.{{ key }} = r.{{ signature.right[loop.index0] }}
            {% endfor %}
    where
        not exists (
            select 1 from {{ ref('common_signatures') }} as common
            where
                common.rule = {{ loop.index }}
                {% for key in signature.left %}
                    and common.key_{{ loop.index }} = l.{{ key }}
                {% endfor %}
        )
        {% if signature.left == signature.right %}
            and {{ disagreement() }} <= {{ most_disagreement }}
        {% endif %}
    {{ 'union' if not loop.last }}
{% endfor %}
