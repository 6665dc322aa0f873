{{ config(materialized='incremental', pre_hook=[
    "{{ delete_outdated('left_record', changed_records('left')) }}",
    "{{ delete_outdated('right_record', changed_records(var('right'))) }}",
]) }}

{% set lefts, rights = signatures_of('left'), signatures_of(var('right')) %}
{% set new_lefts = lefts ~ ' and record_key in (' ~ changed_records('left') ~ ')' %}
{% set new_rights = rights ~ ' and record_key in (' ~ changed_records(var('right')) ~ ')' %}
{% set work = [(new_lefts, rights), (lefts, new_rights)] if is_increment() else [(lefts, rights)] %}

{% for one, other in work %}
    {{ signed_pairs(one, other, is_in_order()) }}
    {{ 'union' if not loop.last }}
{% endfor %}
