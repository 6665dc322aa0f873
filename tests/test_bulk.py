"""A first, large publication takes a shorter way, which nobody who uses the tables should notice."""

from contextlib import closing

import psycopg2
import pytest

from onefold.config import read_config
from onefold.demo.duplicates import write_people
from onefold.pipeline import run_stages
from onefold.warehouse import bulk
from onefold.warehouse.database import Database, connect
from onefold.warehouse.runs import Request

INDEXES = "select indexdef from pg_indexes where schemaname = {name} order by 1"
FILE = "select pg_relation_filenode({name} || '.things')"


@pytest.fixture
def database(job):
    with connect(job.name) as database:
        database.execute(
            "create schema {results}; create table {results}.things (id integer primary key, name text);"
            "create index on {results}.things (name) where id > 1;"
            "create view {results}.own as table {results}.things"
        )
        yield database


@pytest.fixture
def reader(database):
    with closing(Database(database.dsn, database.name)) as reader:
        reader.execute("set lock_timeout = '1s'")
        yield reader


def fill(database, *ids, meanwhile=list, first="select"):
    """Whether it took the shorter way."""
    indexes, file = (database.execute(query, name=database.name) for query in (INDEXES, FILE))
    with database.transaction():
        database.execute(first)
        with bulk.in_bulk(database, "things", bulk.WORTH_IT):
            database.execute("insert into {results}.things select unnest({ids})", ids=list(ids))
        meanwhile()
    assert database.execute(INDEXES, name=database.name) == indexes
    assert ids_in(database) == list(ids)
    return database.execute(FILE, name=database.name) != file


def ids_in(database):
    return [row.id for row in database.execute("select id from {results}.own order by 1")]


def test_a_new_table_keeps_its_indexes_and_views_and_a_failure_leaves_it_new(database):
    with pytest.raises(psycopg2.errors.UniqueViolation):
        fill(database, 1, 1)
    assert fill(database, 1, 2)


def test_a_reader_sees_the_old_rows_while_all_are_replaced(database, reader):
    fill(database, 1)
    seen = []
    assert not fill(
        database, 2, first="delete from {results}.things", meanwhile=lambda: seen.extend(ids_in(reader))
    )
    assert seen == [1]


def test_an_open_reader_is_not_waited_for(database, reader):
    with reader.transaction():
        assert ids_in(reader) == []
        assert not fill(database, 1)


@pytest.mark.parametrize(
    "change",
    [
        "create table {results}.notes (id integer references {results}.things)",
        "create view {results}.grouped as select id, name from {results}.things group by id",
        "alter table {results}.things replica identity using index things_pkey",
        "comment on index {results}.things_pkey is 'ours'",
    ],
)
def test_what_a_user_has_made_of_its_key_is_left_alone(database, change):
    database.execute(change)
    assert not fill(database, 1)


def test_a_table_whose_rows_are_in_partitions_keeps_them(database):
    database.execute(
        "create table {results}.parted (id integer) partition by list (id);"
        "create table {results}.part partition of {results}.parted default;"
        "insert into {results}.parted values (1)"
    )
    with database.transaction(), bulk.in_bulk(database, "parted", bulk.WORTH_IT):
        database.execute("insert into {results}.parted values (2)")
    assert database.value("select count(*) from {results}.parted") == 2


def test_a_run_publishes_the_same_either_way(new_job, monkeypatch):
    def published(least):
        monkeypatch.setattr(bulk, "WORTH_IT", least)
        job = new_job()
        write_people(job.folder, job.name, 200)
        run_stages(Request(read_config(job.folder / "linkage.yml"), "test"))
        indexes = [row.indexdef.replace(job.name, "") for row in job.query(INDEXES, name=job.name)]
        tables = [
            job.query(f"table {name} order by 1, 2, 3, 4")
            for name in ("scores", "entities", "golden_records")
        ]
        assert all(tables)
        assert "town" in tables[1][0].record_values  # a field that is named as its part says so once
        return indexes, tables, job.query("select count(*) from match_history")

    assert published(1) == published(10**9)
