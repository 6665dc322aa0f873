"""The audit sample. Each pair has a lasting random number, and a band's sample is those with the lowest.

It therefore stays a random sample when pairs come, go or change band: the newcomers are simply asked first.
"""

from onefold.warehouse.scores import BAND, IS_OPEN

DRAW = "hashtextextended(left_id || chr(31) || right_id, 1)"

# The pairs that no training answer has settled, each with its `turn` among the `pairs` of its band.
AUDITED = f"""
    select scores.*, labels.verdict, row_number() over (band order by {DRAW}) as turn,
        count(*) over band as pairs, count(labels.verdict) over band as answered
    from {{results}}.scores
    left join (select label_id, verdict, purpose from {{results}}.labels) as labels using (label_id)
    where {IS_OPEN} or purpose = 'audit'
    window band as (partition by {BAND})
"""
