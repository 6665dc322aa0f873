"""The two stages that are dbt's."""

from onefold.config.layout import fields_of, sides_of
from onefold.warehouse import dbt
from onefold.warehouse.runs import Counts, Run


def normalise(run: Run) -> Counts:
    dbt.build(run.database, run.config, "+field_profiles", "records")
    counts = {}
    for side in sides_of(run.config):
        (profile,) = run.database.frame(
            "select * from {work}.field_profiles where side = {side}", side=side.side
        ).to_dicts()
        counts[f"{side.side} records"] = profile["records"]
        for name, field in fields_of(run.config).items():
            counts[f"{side.side} {name} given"] = profile[f"{field.slot}__given"]
            counts[f"{side.side} {name} unreadable"] = profile[f"{field.slot}__unreadable"]
        counts[f"{side.side} conflicts"] = run.database.value(
            "select count(*) from {work}.stg_repeated_lines where side = {side} and fate = 'conflict'",
            side=side.side,
        )
    return counts


def block(run: Run) -> Counts:
    dbt.build(run.database, run.config, "left_sample+", "right_sample+")
    return {
        "pairs": run.database.value("select count(*) from {work}.candidate_pairs"),
        "common signatures": run.database.value("select count(*) from {work}.common_signatures"),
    }
