"""The three gates. A failed check stops the run before anything is published."""

import logging
from collections.abc import Iterable

from onefold import aside
from onefold.config.layout import sources_of, stocks_of
from onefold.errors import CheckFailedError
from onefold.plan import Work
from onefold.quality import linkage
from onefold.quality.entities import measure_entities
from onefold.quality.files import measure_file, measure_opposition, require_date_order
from onefold.quality.measure import Measure, data_docs
from onefold.warehouse import models
from onefold.warehouse.database import Database
from onefold.warehouse.files import StoredFile, stored_files
from onefold.warehouse.runs import Counts, Run

JUDGE = "onefold.quality.expectations:failures"
EXCESS = {
    "many_to_one": "count(*) - count(distinct left_id)",
    "one_to_one": "count(*) - least(count(distinct left_id), count(distinct right_id))",
}

log = logging.getLogger(__name__)


def check_files(run: Run) -> Counts:
    stored, measures = stored_files(run.database), list[Measure]()
    for side in sources_of(run.config):
        for file in stored:
            if file.source == side.name and file.in_use:
                require_date_order(side, file)
            if file.source == side.name and file.in_use and not file.published:
                measures += measure_file(side, file, stored, _commonest_rejects(run.database, file))
    if run.config.sources[run.config.source_names[-1]].opposition:
        measures.append(
            measure_opposition(
                *(counts.get("opposition rows", 0) for counts in (run.counts(), run.published_counts()))
            )
        )
    return _gate(run, "after_load", measures)


def check_pairs(run: Run) -> Counts:
    now = run.counts()
    measures = [measure for side in stocks_of(run.config) for measure in linkage.measure_records(side, now)]
    # A fit may choose or learn its blocking anew, and then the last run's pairs are no guide.
    is_replanned = (run.config.dedupe or run.request.blocking) and run.row().work == Work.FIT
    before = {} if is_replanned else run.published_counts()
    return _gate(run, "after_blocking", [*measures, *linkage.measure_pairs(now, before)])


def check_matches(run: Run) -> Counts:
    excess = EXCESS.get(run.config.rivalry)
    twice = excess and run.database.value(
        f"select {excess} from {{work}}.fresh_scores where decision = 'match'"
    )
    now, before, version = (
        run.counts() | {"records matched twice": twice or 0},
        run.published_counts(),
        run.row().model_version,
    )
    last = run.last_published()
    measures = list(
        measure_entities(now, before if last and last.model_version == version else {})
        if run.config.dedupe
        else linkage.measure_matches(now, before)
    )
    if run.row().model_chosen:
        run.update(accepted_by=run.request.accepted_by, accepted_because=f"chose model version {version}")
    elif before and run.row().work == Work.FIT:
        measures.append(reversals := linkage.measure_reversals(now, before, version))
        if reversals.value > (reversals.most or 0):
            models.set_status(run.database, version, models.WAITING)
    return _gate(run, "before_publishing", measures)


def _gate(run: Run, suite: str, measures: Iterable[Measure]) -> Counts:
    measures = list(measures)
    failed = aside.call(JUDGE, run.config.name, suite, run.run_id, measures) if measures else []
    report = "\n".join(f"- {m.check} ({m.subject}): {m.saw}. {m.remedy}" for m in failed)
    if failed and not run.request.accepted_because:
        raise CheckFailedError(
            f"Checks failed {suite.replace('_', ' ')}, so the published tables are as they were.\n{report}\n"
            "If the data is right, run again with --accept REASON (in Airflow, the parameter `accept`).\n"
            f"Data Docs: {data_docs(run.config.name)}"
        )
    if failed:
        log.warning("accepted by %s:\n%s", run.request.accepted_by, report)
        run.update(accepted_by=run.request.accepted_by, accepted_because=run.request.accepted_because)
    return {f"checks {suite.replace('_', ' ')}": len(measures)}


def _commonest_rejects(database: Database, file: StoredFile) -> str:
    kinds = database.execute(
        "select reason, count(*), min(line) from {store}.rejected_lines where file_id = {id}"
        " group by reason order by 2 desc, 3 limit 3",
        id=file.file_id,
    )
    return "; ".join(f"{reason} ({count:,}, first on line {line})" for reason, count, line in kinds) or "none"
