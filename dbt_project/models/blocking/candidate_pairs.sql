{{ config(materialized='incremental', pre_hook=[
    "{{ delete_outdated('left_record', reblocked_records()) }}",
    "{{ delete_outdated('right_record', changed_records(var('right'))) }}",
    "{{ share_out() }}",
]) }}
-- depends_on: {{ ref('lost_rivals') }}

{% for left_side, right_side in sides_to_pair() %}
    select {{ pair_columns() }}
    from {{ ref('proposed_pairs') }} as pairs
    inner join {{ left_side }} as l on pairs.left_record = l.record_key
    inner join {{ right_side }} as r on pairs.right_record = r.record_key
    {{ 'union' if not loop.last }}
{% endfor %}
