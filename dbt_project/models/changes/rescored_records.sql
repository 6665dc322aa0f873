select record_key as left_record from ({{ changed_records('left') }}) as changed_left
union
select left_record from {{ ref('lost_rivals') }}
union
select left_record from {{ ref('candidate_pairs') }}
where right_record in ({{ changed_records(var('right')) }})
