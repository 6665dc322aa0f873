"""The indexes that only a search needs. The first search builds them, and increments keep them up."""

import logging
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

from psycopg2 import errors, sql

from onefold.config import Config
from onefold.config.layout import digest, fields_of, sides_of
from onefold.errors import BusyError
from onefold.lookup.settled import CHANGING
from onefold.machine import CORES, MEMORY_MB
from onefold.warehouse.database import Database
from onefold.warehouse.files import stored_files
from onefold_ml.blocking import Plan

Index = tuple[str, str, tuple[str, ...]]  # a schema, a table and its columns

# A table that this configuration does not have is passed over.
REFERENCE: list[Index] = [
    ("work", "common_signatures", ("signature", "rule")),
    ("work", "word_counts", ("word",)),
    ("work", "word_signatures", ("signature",)),
    ("work", "signature_counts", ("signature",)),
    ("work", "stg_line_fates", ("line_key",)),
    ("work", "area_names", ("spelling",)),
    ("work", "gazetteer", ("spelling",)),
    ("work", "gazetteer", ("area",)),
    ("work", "known_places", ("place",)),
    ("store", "place_codes", ("code",)),
    ("store", "postcodes", ("postcode",)),
]
TURN = "select pg_try_advisory_lock(hashtext('onefold indexes'), hashtext({name}))"
IS_IN_THE_WAY = (
    "select exists (select from pg_locks where not granted and {pid} = any(pg_blocking_pids(pid)))"
)

log = logging.getLogger(__name__)


def build_indexes(database: Database, config: Config, plan: Plan) -> None:
    if not _missing(database, config, plan):
        return
    with closing(Database(database.dsn, database.name)) as builder:
        if not builder.value(TURN, name=database.name):
            log.warning("waiting for another search to build the indexes")
            while not builder.value(TURN, name=database.name):
                time.sleep(0.2)
        builder.execute(
            "set lock_timeout = '5s';"  # long enough for autovacuum to give way
            "set maintenance_work_mem = {kilobytes}; set max_parallel_maintenance_workers = {workers}",
            kilobytes=min(MEMORY_MB // 16, 1024) * 1024,
            workers=CORES - 1,
        )
        if missing := _missing(database, config, plan):
            log.warning("building %s indexes for searches, once", len(missing))
        for number, index in enumerate(missing, 1):
            log.info("building index %s of %s", number, len(missing))
            _build(builder, database, index)


def _build(builder: Database, watcher: Database, index: Index) -> None:
    """Building keeps writers out of the table, so it is given up as soon as one waits."""
    schema, table, columns = index
    pid = builder.connection.info.backend_pid
    with ThreadPoolExecutor(1) as pool:
        building = pool.submit(
            builder.execute,
            "create index {name} on {table} ({columns})",
            name=sql.Identifier(_name(index)),
            table=sql.Identifier(builder.schemas[schema], table),
            columns=sql.SQL(", ").join(map(sql.Identifier, columns)),
        )
        try:
            while wait([building], 0.1).not_done and not watcher.value(IS_IN_THE_WAY, pid=pid):
                pass
        finally:
            if not building.done():
                builder.connection.cancel()
    try:
        building.result()
    except errors.QueryCanceled:
        raise BusyError(CHANGING) from None


def _missing(database: Database, config: Config, plan: Plan) -> list[Index]:
    right = sides_of(config)[1]
    files = [file for file in stored_files(database) if file.in_use and file.source in right.sources]
    wanted: list[Index] = [
        *REFERENCE,
        *(("work", f"{given.field.type.model}_values", ("value_id",)) for given in right.inputs),
        *(("store", f"file_{file.file_id}", ("id_hash",)) for file in files),
        *(("work", f"{right.stock}_keys", columns) for columns in _key_columns(config, plan)),
    ]
    return [
        index
        for index in dict.fromkeys(wanted)
        if database.has(*index[:2]) and not database.has(index[0], _name(index))
    ]


def _key_columns(config: Config, plan: Plan) -> Iterator[tuple[str, ...]]:
    """Signatures with the same strongest field share an index, since each one more slows an increment."""
    fields = fields_of(config)
    bits = {f"{f.slot}__{f.type.blocking.key}": f.type.blocking.bits for f in fields if f.type.blocking}
    led_by: dict[str, Counter[str]] = {}
    for signature in (rule for rule in plan.rules if rule.right):
        led_by.setdefault(max(signature.right, key=lambda key: bits.get(key, 0)), Counter()).update(
            signature.right
        )
    for lead, uses in led_by.items():
        yield lead, *(key for key, _ in uses.most_common() if key != lead)
    if plan.reads_words:
        yield ("record_key",)
    if config.dedupe:
        yield "whole_key", "id_hash"


def _name(index: Index) -> str:
    return f"search_{digest(repr(index))}"
