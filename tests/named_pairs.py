"""Score pairs that are named by their ids, and store nothing."""

import polars as pl

from onefold.config.layout import sides_of
from onefold.lookup.stored import among_rivals, in_order, published, records_named
from onefold.scoring import ENDS
from onefold.warehouse import models


def score_ids(database, config, pairs):
    """Each pair as a verdict on it would have it scored. One with an unclear id is left out."""
    with published(database, config) as state:
        lefts, rights = (
            records_named(database, config, side, [pair[at] for pair in pairs])
            for at, side in enumerate(sides_of(config))
        )
        asked = pl.DataFrame(
            [
                (left, right, *(end.record_key for end in in_order(config, *lefts[left], *rights[right])))
                for left, right in dict.fromkeys(pairs)
                if len(lefts[left]) == len(rights[right]) == 1
            ],
            {"left_id": pl.String, "right_id": pl.String} | dict.fromkeys(ENDS, pl.Int64),
            orient="row",
        )
        rows = among_rivals(database, config, models.versions(database)[state.model_version], asked)
    return rows.join(asked, on=ENDS, maintain_order="right")
