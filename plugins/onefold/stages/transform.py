"""The two stages that are dbt's."""

from onefold import aside
from onefold.config.layout import fields_of, sides_of
from onefold.geography import load_geography
from onefold.plan import Work, plan_of
from onefold.warehouse import blocking, models, stock, texts
from onefold.warehouse.runs import Counts, Run
from onefold.warehouse.scores import PAIR

NORMALISING = ("+field_profiles", "records")
BLOCKING = (
    *("left_sample+", "right_sample+", "lost_rivals", "judged_pairs"),
    *("crowds", "identical_pairs", "placeholders", "reached_keys", "blocking.words"),  # not in every job
)
SAMPLING = ("left_sample", "right_sample")
NEWLY_JUDGED = f"""
    insert into {{work}}.judged_pairs
    select left_record, right_record from {{results}}.scores join {{results}}.labels using ({PAIR})
    except table {{work}}.judged_pairs
"""


def prepare(run: Run) -> None:
    from onefold.warehouse import dbt

    if not run.last_published():
        aside.prepare("onefold.tracking.registry")  # the store itself would keep the first gate waiting
    dbt.parsed(run.engine)


def normalise(run: Run) -> Counts:
    engine, database, plan = run.engine, run.database, plan_of(run)
    if plan.work == Work.FIT:
        aside.prepare("onefold.tracking.registry:open_store")
    if plan.work.is_whole:
        with database.transaction():
            engine.discard_stock()
            engine.claim_stock(run.run_id)
        engine.send("store", *load_geography(database, run.config))
    if plan.work == Work.REBUILD and plan.model_version:
        models.restore(database, plan.model_version)
        engine.send("work", *models.COUNTED_BY_DBT)
    if not _keeps_its_pairs(run):
        engine.send("store", "files", "opposition")
        _build(run, *NORMALISING, *(SAMPLING if _is_sampled_first(run) else ()))
        engine.fetch("field_profiles", "stg_line_fates")

    counts = {}
    for side in sides_of(run.config):
        (profile,) = database.frame(
            "select * from {work}.field_profiles where side = {side}", side=side.stock
        ).to_dicts()
        counts[f"{side.side} records"] = profile["records"]
        for given in side.inputs:
            for state in ("given", "unreadable"):
                counts[f"{side.side} {given.field_name} {state}"] = profile[f"{given.field.slot}__{state}"]
        fates = dict(database.execute(
            "select fate, count(*) from {work}.stg_line_fates where side = {side} group by 1", side=side.side
        ))  # fmt: skip
        counts[f"{side.side} conflicts"] = fates.get("conflict", 0)
        counts[f"{side.side} opposed"] = fates.get("opposed", 0)
    return counts


def block(run: Run) -> Counts:
    if _keeps_its_pairs(run):
        run.database.execute(NEWLY_JUDGED)
        run.engine.send("work", "judged_pairs")
    else:
        _propose_pairs(run)
    return {
        "pairs": run.engine.tables.value("select count(*) from {work}.candidate_pairs"),
        "common signatures": run.database.value("select count(*) from {work}.common_signatures"),
    } | _placeholders(run)


def _keeps_its_pairs(run: Run) -> bool:
    """When only the forest or the thresholds have changed, dbt need not even start."""
    in_stock = plan_of(run).work == Work.RESCORE and stock.usable(run.database, run.row().reading)
    return bool(in_stock and not in_stock.has_changes)


def _propose_pairs(run: Run) -> None:
    engine, database, config = run.engine, run.database, run.config
    if _chooses_blocking(run):
        blocking.choose_plan(engine, run.request.blocking)
    plan = blocking.plan_in_use(database, config)
    if _is_sampled_first(run):
        texts.store_gram_counts(engine, plan.terms)
    if plan.neighbours:
        from onefold.warehouse.neighbours import find_neighbours  # few jobs need its libraries

        find_neighbours(database, config, plan, is_whole=plan_of(run).work.is_whole)
    engine.send_judged()
    _build(run, *BLOCKING)
    engine.fetch("placeholders", *(models.COUNTED_BY_DBT if plan_of(run).work == Work.FIT else ()))


def _placeholders(run: Run) -> Counts:
    """By field, the records that hold one. The values themselves stay in Postgres."""
    if not run.database.has("work", "placeholders"):
        return {}
    names, counts = {field.slot: field.name for field in fields_of(run.config)}, Counts()
    for side, slot, records in run.database.execute(
        "select side, slot, sum(records) from {work}.placeholders group by 1, 2 order by 3"
    ):
        if slot in names:
            counts[f"{side} {names[slot]} placeholders"] = int(records)
    return counts


def _chooses_blocking(run: Run) -> bool:
    return plan_of(run).work == Work.FIT and not sides_of(run.config)[1].is_register


def _is_sampled_first(run: Run) -> bool:
    has_words = any(field.type.is_worded for field in fields_of(run.config))
    return _chooses_blocking(run) or (has_words and plan_of(run).work == Work.FIT)


def _build(run: Run, *selection: str) -> None:
    from onefold.warehouse import dbt  # slow to import

    work = plan_of(run).work
    fixed = [] if work == Work.FIT else ["tag:counted", "tag:sampled"]
    options = ["--full-refresh"] if work.is_whole else ["--exclude", "tag:reference"]
    dbt.build(run.engine, *selection, *options, *(["--exclude", *fixed] if fixed else []))
