{{ config(materialized='incremental', pre_hook=[
    "{{ delete_outdated('(side, record_key)', 'select side, record_key from ' ~ ref('changed_records')) }}",
]) }}
-- depends_on: {{ ref('changed_records') }}

{% for side in ['left', var('right')] | unique %}
    {% set keys = whole_or_changes(ref(side ~ '_keys'), ref(side ~ '_changed_keys')) %}
    select
        signed.signature,
        signed.record_key,
        keys.id_hash,
        '{{ side }}' as side
    from ({{ record_signatures(record_words(keys)) }}) as signed
    inner join {{ keys }} as keys on signed.record_key = keys.record_key
    {{ 'union all' if not loop.last }}
{% endfor %}
