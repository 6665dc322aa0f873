"""Load what is new or changed, note the ids that it touches, and plan the run."""

import logging
from collections.abc import Sequence

from psycopg2 import sql

from onefold.config.digest import reading_of
from onefold.config.layout import Side, sources_of
from onefold.errors import OnefoldError
from onefold.months import months_from, months_in
from onefold.plan import choose
from onefold.readers import source
from onefold.warehouse import stock
from onefold.warehouse.database import Database
from onefold.warehouse.files import StoredFile, drop_files, stored_files
from onefold.warehouse.identity import id_recipe
from onefold.warehouse.lines import create_lines_views
from onefold.warehouse.loading import load_files
from onefold.warehouse.opposition import update_opposition
from onefold.warehouse.runs import Counts, Run
from onefold.warehouse.verdicts import create_judged_view

log = logging.getLogger(__name__)


def load(run: Run) -> Counts:
    database, sides, reading = run.database, sources_of(run.config), reading_of(run.config)
    engine = run.engine
    _refuse_other_identities(database, sides)
    in_use = load_files(engine, run.request.month, source.read, run.prepare)
    stored = stored_files(database)
    with database.transaction():
        engine.claim_stock(run.run_id)
        has_stock = stock.usable(database, reading) is not None
        changed = set()
        for side in sides:
            files = [file for file in in_use if file.source == side.name]
            coming = [file for file in files if not file.in_use]
            going = [
                file for file in stored if file.source == side.name and file.in_use and file not in files
            ]
            engine.leave_out_forgotten(side, coming)
            opposed = update_opposition(database, side, run.config.folder)
            if has_stock and opposed:
                listed = sql.SQL(", ").join(database.compose("({id})", id=id_hash) for id_hash in opposed)
                stock.touch(engine.tables, side, sql.SQL("values ") + listed)
            if has_stock and (coming or going):
                stock.touch_files(engine.tables, side, coming, going)
            if has_stock and (opposed or coming or going):
                stock.mark_changed(database)
            if not has_stock and not side.is_register:
                for file in files:
                    if file.published:
                        engine.rehash(side, file)
            if coming or going or not has_stock:
                changed.add(side.side)
        create_lines_views(engine.tables, run.config, in_use, changed)
        database.execute(
            "update {store}.files set in_use = file_id = any({ids})", ids=[f.file_id for f in in_use]
        )
        # A published file stays until the run that replaces it has published too.
        drop_files(database, [file for file in stored if file not in in_use and not file.published])
        if not has_stock:
            create_judged_view(database, run.config)
        plan = choose(run, reading, stock.usable(database, reading))
        missing = sorted({month for side in sides for month in _missing(side, in_use, run.request.month)})
        run.update(
            work=plan.work,
            reading=reading,
            model_version=plan.model_version,
            model_chosen=plan.model_chosen,
            missing_months=missing,
        )
    engine.sweep()  # of what failed runs have left
    return {
        "opposition rows": database.value("select count(*) from {store}.opposition"),
        "new files": sum(not file.published for file in in_use),
        "new lines": sum(file.profile.rows for file in in_use if not file.published),
    }


def _refuse_other_identities(database: Database, sides: Sequence[Side]) -> None:
    """Stored files, verdicts and erasures are known by their source's name, and by their ids."""
    names = [side.name for side in sides]
    stored = "select source from {store}.files where published and source <> all({names})"
    if former := database.value(stored, names=names):
        raise OnefoldError(
            f"The results of '{database.name}' are stored under the source '{former}'. "
            "Give it that name again, or start a new job under another `name`."
        )
    turned = "select 1 from {results}.labels where left_source <> {left} or right_source <> {right}"
    if not sides[0].is_deduplicated and database.value(turned, left=names[0], right=names[1]):
        raise OnefoldError(
            f"link: some verdicts of '{database.name}' do not have {names[0]} on the left and "
            f"{names[1]} on the right, and would be lost. Undo the change, or start a job of another `name`."
        )
    for side in sides:
        other = "select 1 from {store}.forgotten_records where source = {name} and id_recipe <> {recipe}"
        if database.value(other, name=side.name, recipe=id_recipe(side)):
            raise OnefoldError(
                f"sources.{side.name}: its ids would change, and bring back records that were forgotten. "
                "Undo the change to `id`, `fields` or `columns`; or take those people out of the files, and "
                f"delete their rows from {database.schemas['store']}.forgotten_records."
            )


def _missing(side: Side, files: Sequence[StoredFile], month: str | None) -> list[str]:
    """The months that no file of the register covers, from its first to its last or to the one asked for."""
    covered = {
        held for file in files if file.source == side.name for held in months_in(file.name, file.member)
    }
    if not side.is_register or not covered:
        return []
    return [m for m in months_from(min(covered), max(*covered, month or "")) if m not in covered]
