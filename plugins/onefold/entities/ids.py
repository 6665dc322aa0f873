"""Entity ids that last. A group takes the id of the entity that it overlaps most, or else a new one."""

import polars as pl


def identified(members: pl.DataFrame, last_id: int) -> pl.DataFrame:
    """Adds `entity_id` to rows of `group`, `previous_id`, `is_unchanged` and `is_founder`.

    Groups are named by their lowest `id_hash`, so nothing here depends on the order of the rows.
    A founder has had its id from the start, and so keeps it when a merge of two equals is undone.
    """
    overlaps = (
        members.drop_nulls("previous_id")
        .group_by("group", "previous_id")
        .agg(records=pl.len(), unchanged=pl.col("is_unchanged").sum(), founders=pl.col("is_founder").sum())
    )
    is_plain = pl.col("group").is_unique() & pl.col("previous_id").is_unique()
    contested = overlaps.filter(~is_plain).sort(
        "records",
        "unchanged",
        "founders",
        "previous_id",
        "group",
        descending=[True, True, True, False, False],
    )
    heirs: dict[int, int] = {}
    taken = set()
    for group, previous_id in contested.select("group", "previous_id").iter_rows():
        if group not in heirs and previous_id not in taken:
            heirs[group] = previous_id
            taken.add(previous_id)
    kept = overlaps.filter(is_plain).select("group", entity_id="previous_id")
    kept = kept.vstack(pl.DataFrame([list(heirs), list(heirs.values())], schema=kept.schema, orient="col"))
    new = members.select("group").unique().join(kept, on="group", how="anti").sort("group")
    new = new.with_columns(entity_id=last_id + 1 + pl.int_range(pl.len(), dtype=pl.Int64))
    stays_founder = pl.col("is_founder") & pl.col("entity_id").eq_missing(pl.col("previous_id"))
    return members.join(kept.vstack(new), on="group").with_columns(
        is_founder=(pl.col("entity_id") > last_id) | stays_founder
    )
