"""Whole runs on rewritten files, and on a table or a query in Postgres."""

import csv
import uuid
from datetime import UTC, datetime

import pytest
from psycopg2 import sql
from psycopg2.extensions import make_dsn

from onefold.commands.labels import import_labels
from onefold.config import read_config
from onefold.demo.files import write_sample
from onefold.errors import OnefoldError, TransientError
from onefold.orchestration.arrivals import have_arrived
from onefold.readers.postgres import open_relation
from onefold.warehouse.database import connect
from rewritings import REGISTER_REWRITINGS, REWRITINGS, workbook

SCORES = "select left_id, right_id, score, decision from scores order by 1, 2"
COLUMNS = {
    "surname": ["Nom de naissance", "Nom"],
    "given_names": "Prénoms",
    "sex": "Sexe",
    "birth_date": "Né le",
    "birth_place": {"town": "Né à", "department": "Département"},
}


@pytest.fixture(scope="module")
def job(new_job):
    """After a run on clean files, whose clients are also in a table."""
    job = new_job()
    write_sample(job.folder, job.name, 600)
    with (job.folder / "clients.csv").open() as file:
        header, *rows = csv.reader(file, delimiter=";")
    for row in rows:
        row[5] = datetime.strptime(row[5], "%d/%m/%Y").date().isoformat()
    (job.folder / "clients.csv").write_bytes(REWRITINGS["semicolons"].write([header, *rows]))
    job.header, job.rows = header, rows
    read_clients(job, files="clients.csv")
    job.run()
    job.clean = job.query(SCORES)
    assert sum(row.decision == "match" for row in job.clean) > 30
    job.query(
        'create table "Clients 2030" ({columns}); insert into "Clients 2030" values {rows};'
        'alter table "Clients 2030" alter "Né le" type date using "Né le"::date',
        columns=sql.SQL(", ").join(sql.SQL("{} text").format(sql.Identifier(name)) for name in header),
        rows=sql.SQL(", ").join(sql.Literal(tuple(cell or None for cell in row)) for row in rows),
    )
    job.table = f'{job.name}."Clients 2030"'
    return job


def read_clients(job, **origin):
    job.settings["sources"]["clients"] = {"id": "Client", "columns": COLUMNS, **origin}


def last_work(job):
    return job.query("select work from runs order by run_id desc")[0].work


def test_files_dealt_among_every_rewriting_give_the_same_scores(job):
    by_default = [one for one in REWRITINGS.values() if not one.settings]
    for at, one in enumerate(by_default):
        rows = [job.header, *job.rows[at :: len(by_default)]]
        (job.folder / f"part-{at}{one.suffix}").write_bytes(one.write(rows))
    lines = [line for path in sorted(job.folder.glob("deaths/*")) for line in path.read_text().splitlines()]
    for at, one in enumerate(REGISTER_REWRITINGS.values()):
        (job.folder / f"register-{at}{one.suffix}").write_bytes(
            one.write(lines[at :: len(REGISTER_REWRITINGS)])
        )
    read_clients(job, files="part-*")
    job.settings["sources"]["deaths"]["files"] = "register-*"
    job.run(refit=True)
    assert job.query(SCORES) == job.clean
    assert not job.query("select * from rejects")


@pytest.mark.parametrize(
    ("origin", "message"),
    [
        ({"files": ["clients.csv", "absent-*"]}, r"sources\.clients\.files: no file matches absent-\*"),
        ({"files": ["clients.csv", "truth.csv"]}, r"truth\.csv: no header with the columns"),
        ({"table": "absent"}, 'sources.clients: Postgres answered: relation "absent" does not exist'),
        (
            {"query": 'select "Client" from {table}'},
            "sources.clients: the header has no column 'Nom de naissance'",
        ),
        (
            {"query": 'select * from {table} where "Nom"::integer > 0'},
            "the error InvalidTextRepresentation.$",
        ),
        ({"query": "select * from {table} for update"}, "in a read-only transaction"),
        ({"query": "delete from {table} returning *"}, "one `select` that changes nothing"),
        ({"query": "table {table}", "connection": "ONEFOLD_UNSET"}, "ONEFOLD_UNSET is not set"),
    ],
)
def test_a_source_that_cannot_be_read_changes_nothing(job, origin, message):
    read_clients(job, **{k: v.format(table=job.table) if k == "query" else v for k, v in origin.items()})
    with pytest.raises(OnefoldError, match=message):
        job.run()
    assert job.query(SCORES) == job.clean


def test_a_table_gives_the_same_scores_and_is_followed_by_increments(job):
    read_clients(job, table=job.table)
    job.run(month="2025-03")
    assert job.query(SCORES) == job.clean

    job.query('update "Clients 2030" set "Nom" = "Nom" where "Sexe" = {sex}', sex="F")  # which moves them
    job.run()
    assert last_work(job) == "nothing"

    gone = next(row.left_id for row in job.clean if row.decision == "match")
    job.query('delete from "Clients 2030" where "Client" = {gone}', gone=gone)
    job.run()
    assert last_work(job) == "increment"
    assert {row.left_id for row in job.query(SCORES)} == {row.left_id for row in job.clean} - {gone}


def test_verdicts_saved_as_a_workbook_are_imported(job):
    pair = job.query(SCORES)[0]
    path = job.folder / "verdicts.xlsx"
    path.write_bytes(workbook([["left_id", "right_id", "verdict"], [*pair[:2], "same", "a note"]]))
    import_labels(job.path, path, "ada")
    assert job.query("select left_id, right_id, verdict from labels") == [(*pair[:2], "same")]


def test_another_database_is_named_by_a_variable(new_job, server, monkeypatch):
    job, other = new_job(), f"crm_{uuid.uuid4().hex[:8]}"
    with connect(job.name) as database:
        database.execute(f"create database {other}")
    monkeypatch.setenv("CRM", make_dsn(server, dbname=other))
    query = "select 7 as id, current_database() as surname; "
    job.settings = {
        "name": job.name,
        "dedupe": "clients",
        "fields": {"surname": "surname"},
        "sources": {"clients": {"query": query, "connection": "CRM", "id": "id"}},
    }
    job.run(through="load")
    assert other in job.query("select * from {store}.file_1")[0]


def test_the_dag_waits_for_no_table(new_job):
    job = new_job()
    job.settings["sources"] = {"clients": {"table": "a"}, "deaths": {"table": "b", "format": "insee-deaths"}}
    assert have_arrived(read_config(job.path), "2025-03", datetime(2025, 4, 1, tzinfo=UTC))


def test_typed_columns_become_text(server):
    cells = {
        "date '1935-03-14'": "1935-03-14",
        "timestamp '1935-03-14'": "1935-03-14",
        "timestamptz '1935-03-14 10:30:00.5'": "1935-03-14 10:30:00",
        "75001.00": "75001",
        "12.50": "12.50",
        "33612345678::float8": "33612345678",
        "array['red', 'blue']": "red;blue",
        "'Zoé'::char(9)": "Zoé",
        "null": "",
        "'100%'": "100%",
    }
    query = "select " + ", ".join(f'{cell} as "%{at}"' for at, cell in enumerate(cells)) + " -- a comment"
    with open_relation(make_dsn(server, options="-c datestyle=German"), None, query) as relation:
        (batch,) = relation.read([f"%{at}" for at in range(len(cells))])
    assert batch.rows.row(0) == tuple(cells.values())


def test_a_server_that_does_not_answer_may_be_tried_again(server):
    with pytest.raises(TransientError, match="cannot be reached") as refusal:
        open_relation(make_dsn(server, password="s3cr3t"), "clients", None).__enter__()
    assert "s3cr3t" not in str(refusal.value)
