"""Pieces of SQL on `scores` (as `old`) and on what revises it (as `fresh`)."""

PAIR = "left_id, right_id, left_source, right_source"
SAME_PAIR = " and ".join(f"old.{column} = fresh.{column}" for column in PAIR.split(", "))
MONTHS = """
    first_seen_month =
        case when fresh.decision <> 'no_match' then coalesce(old.first_seen_month, {month}) end,
    confirmed_month = case when fresh.decision = 'match' then coalesce(old.confirmed_month, {month}) end
"""
