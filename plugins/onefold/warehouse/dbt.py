"""Run dbt in this process, on a configuration's work schema."""

import json
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from psycopg2.extensions import parse_dsn

from onefold.config import Config
from onefold.config.layout import digest, sides_of
from onefold.config.schema import NIR
from onefold.engine import Engine
from onefold.errors import OnefoldError, TransientError
from onefold.machine import CORES, bundled, state_folder
from onefold.warehouse.blocking import likely_plan, plan_in_use
from onefold.warehouse.database import Database
from onefold.warehouse.lines import blank_parts, parts_of
from onefold_ml.blocking import MOST_ON_THE_SMALLER_SIDE, MOST_RECORDS, Plan
from onefold_ml.fields import first_of_type
from onefold_ml.signatures import Signature

PROJECT = bundled("dbt_project")
QUIETLY = ("--log-level=none", "--no-write-json")
# dbt keeps the text of a database's error, and not its code.
PASSING = re.compile("connection|deadlock|shutting down|starting up|canceling statement", re.IGNORECASE)

log = logging.getLogger(__name__)
_last_parsed: dict[str, tuple[Path, Any]] = {}


def variables(config: Config, plan: Plan) -> dict[str, object]:
    sides = sides_of(config)
    fields = list({given.field.slot: given.field for given in sides[0].inputs}.values())
    counts = []
    for field in fields:
        for count in field.type.counts:
            columns = [f"{field.slot}__{count.key}"]
            if count.within:
                if not (context := first_of_type(fields, count.within[0])):
                    continue
                columns.append(f"{context.slot}__{count.within[1]}")
            counts.append({"slot": field.slot, "name": count.name, "columns": columns})
    return {
        "fields": [
            {
                "slot": field.slot,
                "type": field.type.model,
                "parts": parts_of(field),
                "keys": field.type.keys,
                "is_worded": field.type.is_worded,
                "readings": {side.side: side.readings(field) for side in sides},
                "blank": {side.side: blank_parts(side, field) for side in sides},
                "blocking": field.type.blocking and asdict(field.type.blocking),
            }
            for field in fields
        ],
        "nir_fields": [
            {
                "side": side.side,
                "slot": given.reading,
                "type": given.field.type.model,
                "parts": parts_of(given.field),
                "readings": {side.side: [f"{NIR}_{given.reading}"]},
                "blank": {side.side: []},
            }
            for side in sides
            for given in side.inputs
            if given.part == NIR
        ],
        "signatures": [{"left": [*rule.left], "right": [*rule.right]} for rule in plan.rules],
        "drops_hopeless": plan.drops_hopeless,
        "screened": plan.screen,
        "has_register": sides[1].is_register,
        "has_neighbours": bool(plan.neighbours),
        "reaches_by_rules": bool(config.link) and not plan.reads_words,
        "signs_words": plan.signs_words,
        "common": {"records": MOST_RECORDS, "smaller_side": MOST_ON_THE_SMALLER_SIDE},
        "right": sides[1].stock,
        "counts": counts,
    }


@contextmanager
def environment(database: Database, project: Path, engines_own: dict[str, str]) -> Iterator[None]:
    """The variables that profiles.yml reads, and libpq's own for what a profile cannot say."""
    info, given = database.connection.info, parse_dsn(database.dsn)
    folder = state_folder("dbt", database.name)
    target = folder / "target" if project == PROJECT else project / "target"
    wanted = {
        "ONEFOLD_DBT_HOST": info.host,
        "ONEFOLD_DBT_PORT": str(info.port),
        "ONEFOLD_DBT_USER": info.user,
        "DBT_ENV_SECRET_PASSWORD": info.password or "",
        "ONEFOLD_DBT_DATABASE": info.dbname,
        "ONEFOLD_DBT_NAME": database.name,
        "ONEFOLD_DBT_THREADS": str(CORES),
        "DBT_PROJECT_DIR": str(project),
        "DBT_PROFILES_DIR": str(PROJECT),
        "DBT_TARGET_PATH": str(target),
        "DBT_LOG_PATH": str(folder),
        "DBT_LOG_LEVEL_FILE": "none",
        "PYTHON_DOTENV_DISABLED": "1",  # or dbt, once imported, takes ours too from any .env that it finds
        "PGCLIENTENCODING": "UTF8",
        **engines_own,
        **{
            f"PG{key.upper()}": value
            for key, value in given.items()
            if key == "options" or key.startswith("ssl")
        },
    }
    before = dict(os.environ)
    os.environ.update(wanted)
    try:
        yield
    finally:
        for key in wanted:
            os.environ.pop(key)
        os.environ.update(before)


def invoke(engine: Engine, *arguments: str) -> Any:
    """On the whole project, with its tests and its documentation."""
    given = variables(engine.config, plan_in_use(engine.database, engine.config))
    with engine.keeping_dbts_tables():
        return _invoke(engine, PROJECT, None, given, *arguments)


def build(engine: Engine, *selection: str) -> None:
    with engine.keeping_dbts_tables():
        on_models(engine, "run", "--fail-fast", "--select", *selection)


def on_models(engine: Engine, *arguments: str) -> Any:
    given = variables(engine.config, likely_plan(engine))
    project, manifest = parsed(engine)
    return _result(engine, _invoke(engine, project, manifest, given, *arguments, *QUIETLY))


def parsed(engine: Engine) -> tuple[Path, Any]:
    """The last manifest is kept. No rule changes which models there are, so it is parsed with none."""
    database, config = engine.database, engine.config
    plan = likely_plan(engine).model_copy(
        update={"rules": [Signature((), ())], "drops_hopeless": False, "screened": []}
    )
    given = variables(config, plan)
    if (key := repr((database.dsn, database.name, engine.name, given))) not in _last_parsed:
        project = _models_alone(
            database.name, {given.field.type.model for given in sides_of(config)[0].inputs}
        )
        _last_parsed.clear()
        _last_parsed[key] = project, _result(engine, _invoke(engine, project, None, given, "parse", *QUIETLY))
    return _last_parsed[key]


def _models_alone(name: str, types: set[str]) -> Path:
    """The project less its tests and the types that no field has, which would double the time to parse it."""
    project = state_folder("dbt", name, "projects", digest(repr((PROJECT, sorted(types)))))
    unused = [f"{folder.name}/" for folder in PROJECT.glob("models/normalise/*/") if folder.name not in types]
    if not (project / ".dbtignore").exists():
        for part in ("dbt_project.yml", "analyses", "macros", "models"):
            with suppress(FileExistsError):
                (project / part).symlink_to(PROJECT / part)
        (project / ".dbtignore").write_text("\n".join(["*.yml", "!sources.yml", *unused]))
    return project


def _invoke(engine: Engine, project: Path, manifest: Any, given: object, *arguments: str) -> Any:
    with environment(engine.database, project, engine.dbt_variables()):
        from dbt.cli.main import dbtRunner  # here, since it looks for a .env as it is imported

        return dbtRunner(manifest, [_report]).invoke([*arguments, "--vars", json.dumps(given)])


def _result(engine: Engine, done: Any) -> Any:
    if not done.success:
        failed = [result.message for result in done.result or () if result.status == "error"]
        said = engine.without_values(" ".join(str(done.exception or failed[0]).split()))
        engine.database.execute("select")  # raises the real cause, if that is a server that has gone
        raise (TransientError if PASSING.search(said) else OnefoldError)(f"dbt failed: {said}")
    return done.result


def _report(event: Any) -> None:
    if event.info.name == "LogModelResult":
        result = event.data
        log.info(
            "%s built in %.1f s (%s of %s)",
            result.node_info.node_name,
            result.execution_time,
            result.index,
            result.total,
        )
