"""Pieces of SQL on `scores` (as `old`) and on what revises it (as `fresh`)."""

from onefold_ml.bands import BANDS

PAIR = "left_id, right_id, left_source, right_source"
SAME_PAIR = " and ".join(f"old.{column} = fresh.{column}" for column in PAIR.split(", "))
BAND = f"width_bucket(score, array{[band.low for band in BANDS[1:]]}::float8[])"  # its position in BANDS
IS_OPEN = "(label_id is null and decided_by <> 'verdict on a rival')"  # no verdict settles it
# What a verdict was given on. A record has changed materially if both of these have changed.
VALUES = "jsonb_build_array(left_values, right_values)"
EVIDENCE = "jsonb_build_array(agreement, model_reason like '%last seen%')"
MONTHS = """
    first_seen_month =
        case when fresh.decision <> 'no_match' then coalesce(old.first_seen_month, {month}) end,
    confirmed_month = case when fresh.decision = 'match' then coalesce(old.confirmed_month, {month}) end
"""
