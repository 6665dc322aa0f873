"""The audit sample. Each pair has a lasting random number, and a stratum's sample is those with the lowest.

It therefore stays a random sample when pairs come, go or move: the newcomers are simply asked first.
"""

from onefold.warehouse.scores import BAND, IS_OPEN, PAIR

DRAW = "hashtextextended(left_id || chr(31) || right_id, 1)"
# A band's matches apart from the rest, since the few pairs that a rule holds are most of what is missed.
STRATUM = f"2 * {BAND} + (model_decision = 'match')::integer"

# The pairs that no training answer has settled, each with its `turn` among the `pairs` of its stratum.
AUDITED = f"""
    select scores.*, labels.verdict, row_number() over (stratum order by {DRAW}, {PAIR}) as turn,
        count(*) over stratum as pairs, count(labels.verdict) over stratum as answered
    from {{results}}.scores
    left join (select label_id, verdict, purpose from {{results}}.labels) as labels using (label_id)
    where {IS_OPEN} or purpose = 'audit'
    window stratum as (partition by {STRATUM})
"""
