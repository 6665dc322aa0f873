"""Merge the run's results into the tables that users read, in one transaction."""

import logging
from datetime import date

from onefold.config.schema import SIDES
from onefold.entities.publishing import publish_entities
from onefold.entities.revising import erase_records
from onefold.months import month_of
from onefold.plan import Work
from onefold.tracking import champion
from onefold.warehouse import models, stock, verdicts
from onefold.warehouse.bulk import in_bulk
from onefold.warehouse.changes import LAST_VERDICT, stage_changes
from onefold.warehouse.files import LINE_BITS, drop_files, stored_files
from onefold.warehouse.runs import Counts, Run
from onefold.warehouse.scores import MONTHS, PAIR, SAME_PAIR

REVISED = (
    "score", "decision", "decided_by", "model_version", "death_date", "death_place_code", "death_act",
    "left_values", "right_values", "weights", "agreement", "left_record", "right_record",
    "model_decision", "model_reason", "label_id",
)  # fmt: skip

REVISE_SCORES = f"""
    delete from {{results}}.scores where ({PAIR}) in (
        select {PAIR} from {{work}}.outdated_scores except select {PAIR} from {{work}}.fresh_scores
    );
    update {{results}}.scores as old
    set ({", ".join(REVISED)}) = (fresh.{", fresh.".join(REVISED)}), {MONTHS}
    from {{work}}.fresh_scores as fresh
    where {SAME_PAIR}
        and (old.{", old.".join(REVISED)}) is distinct from (fresh.{", fresh.".join(REVISED)})
"""
ADD_SCORES = f"""
    insert into {{results}}.scores ({PAIR}, {", ".join(REVISED)}, first_seen_month, confirmed_month)
    select {PAIR}, {", ".join(REVISED)},
        case when decision <> 'no_match' then {{month}} end, case when decision = 'match' then {{month}} end
    from {{work}}.fresh_scores as fresh
    where not exists (select from {{work}}.outdated_scores as old where {SAME_PAIR})
"""
ADD_HISTORY = f"""
    insert into {{results}}.match_history
        (run_id, month, model_version, {PAIR}, previous_decision, decision, score, reason)
    select {{run_id}}, {{month}}, {{version}}, {PAIR}, previous_decision, decision, score, reason
    from {{work}}.changed_decisions
"""

REPLACE_REJECTS = """
    delete from {results}.rejects;
    insert into {results}.rejects (source, file, line, reason, text)
    select source, path, line, reason, text
    from {store}.rejected_lines join {store}.files using (file_id)
    where in_use
    union all
    select source, path, line_key & {line_mask}, 'the same id as another line, with other values', record_id
    from {work}.stg_line_fates join {store}.files on file_id = line_key >> {line_bits}
    where fate = 'conflict'
"""

log = logging.getLogger(__name__)


def publish(run: Run) -> Counts:
    database, row, last = run.database, run.row(), run.last_published()
    files = stored_files(database)
    # An old month that is loaded late still brings its deaths to light in the newest one.
    named = [row.month, *(month_of(file.name) for file in files if file.in_use)]
    month = max(filter(None, named), default=f"{date.today():%Y-%m}")
    is_new = not last or last.model_version != row.model_version
    with database.transaction():
        verdicts.take_turn(database)
        # People go on reviewing while a run works.
        counts = stage_changes(run) if verdicts.last_id(database) != row.counts[LAST_VERDICT] else {}
        database.execute(REVISE_SCORES, month=month)
        for table, adding in (("scores", ADD_SCORES), ("match_history", ADD_HISTORY)):
            with in_bulk(database, table, row.counts["pairs scored"]):
                database.execute(adding, month=month, run_id=run.run_id, version=row.model_version)
        database.execute(REPLACE_REJECTS, line_bits=LINE_BITS, line_mask=2**LINE_BITS - 1)
        drop_files(database, [file for file in files if not file.in_use])
        database.execute("update {store}.files set published = true; analyze {results}.scores")
        if is_new or row.model_chosen:
            models.set_status(database, row.model_version, models.IN_USE)
        # A change of forest alone leaves the counts as old as they were.
        if row.model_chosen and not (is_new and row.work == Work.RESCORE):
            models.set_records(database, row.model_version, [row.counts[f"{side} records"] for side in SIDES])
        run.update(results_month=month)
        run.finish("published")
        if run.config.dedupe:
            publish_entities(run)
            verdicts.publish_again(database, run.config)
        else:  # the job may have been a deduplication
            erase_records(database, database.compose("true"))
        thresholds = run.config.thresholds.model_dump_json()
        stock.settle(database, stock.Stock(row.reading, row.model_version, thresholds, has_changes=False))
    stored = models.versions(database)
    champion.follow(
        run.config.name,
        stored[row.model_version],
        overrule=run.request.model is not None or row.work == Work.FIT,
    )
    if is_new and row.work == Work.FIT and last and stored[last.model_version].base != last.model_version:
        log.warning("The new model has no forest yet. `onefold train` grows one on the same verdicts.")
    run.engine.sweep()
    return counts | {"rejects": database.value("select count(*) from {results}.rejects")}
