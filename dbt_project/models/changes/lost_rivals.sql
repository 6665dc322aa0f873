{{ config(materialized='incremental') }}

{% set changed = changed_records(var('right')) %}
{% if is_increment() %}
    select left_record from {{ source('earlier', 'candidate_pairs') }}
    where right_record in ({{ changed }})
{% else %}
    select cast(null as bigint) as left_record
    where false
{% endif %}
