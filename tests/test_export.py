import csv
from datetime import date, datetime

import openpyxl
import polars as pl
import pytest

from jobs import death, onefold
from onefold.commands.export import export
from onefold.commands.sql import print_query
from onefold.errors import OnefoldError

IDS = ["007", "=1+1", "{=1+1}", 'é "a";\nb']


@pytest.fixture(scope="module")
def published(new_job):
    job = new_job()
    odette = {"surname": "Tarvouzel", "given_names": "Odette", "birth_date": "17/02/1931", "town": "Dijon"}
    job.write_clients([odette | {"id": client} for client in IDS])
    job.write_deaths([death("TARVOUZEL*ODETTE/", 2, "19310217", "21231", "DIJON", place="01004")])
    job.run()
    return job


@pytest.fixture
def emptied(published):
    published.query("create table set_aside as table scores; delete from scores")
    yield published
    published.query("insert into scores table set_aside; drop table set_aside")


def exported(job, table, out):
    """The header, then the rows."""
    export(job.path, table, out)
    if out.suffix == ".parquet":
        frame = pl.read_parquet(out)
        return [frame.columns, *frame.rows()]
    if out.suffix == ".xlsx":
        # Read for its values alone, a formula would give its result and not its text.
        return [list(row) for row in openpyxl.load_workbook(out, data_only=True).active.values]
    with out.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize(
    ("name", "ids", "died"),
    [
        ("out.csv", ["007", "'=1+1", *IDS[2:]], "2024-01-15"),
        ("out.xlsx", IDS, datetime(2024, 1, 15)),
        ("out.parquet", IDS, date(2024, 1, 15)),
    ],
)
def test_values_keep_their_type_and_formulas_stay_text(published, tmp_path, name, ids, died):
    header, *rows = exported(published, "confirmed_matches", tmp_path / name)
    assert {row[header.index("left_id")] for row in rows} == set(ids)
    row = dict(zip(header, rows[0], strict=True))
    assert (row["left_surname"], row["right_surname"]) == ("Tarvouzel", "TARVOUZEL")
    assert (row["death_date"], row["death_place_code"]) == (died, "01004")
    assert float(row["weight_surname"]) > 0
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet"])
def test_an_empty_result_has_its_header(emptied, tmp_path, name):
    assert exported(emptied, "rejects", tmp_path / name) == [["source", "file", "line", "reason", "text"]]
    (header,) = exported(emptied, "matches", tmp_path / name)
    assert {"left_id", "left_surname", "right_birth_date", "weight_surname"} <= set(header)


@pytest.mark.parametrize(
    ("table", "name", "message"),
    [
        ("matchs", "out.csv", "Did you mean 'matches'"),
        ("matches", "out.xls", "End it with .csv, .xlsx, .parquet"),
        ("matches", "missing/out.csv", "There is no folder"),
        ("matches", "out.csv", "no results yet"),
    ],
)
def test_an_export_that_cannot_be_made_says_why(job, tmp_path, table, name, message):
    with pytest.raises(OnefoldError, match=message):
        export(job.path, table, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_query_is_printed_as_csv(published):
    query = (
        "select left_id, death_date, score > 0 as kept, null as blank from matches where left_id like '00%'"
    )
    done = onefold("sql", published.path, query)
    assert (done.returncode, done.stdout) == (0, "left_id,death_date,kept,blank\n007,2024-01-15,t,\n")


def test_a_query_with_no_rows_prints_its_header(published, capsys):
    print_query(published.path, "select file, line from rejects")
    assert capsys.readouterr().out == "file,line\n"


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("select * from matchs", '"matchs" does not exist'),
        ("selec 1", "syntax error"),
        ("", "neither empty nor a COPY"),
        ("copy scores to stdout", "neither empty nor a COPY"),
    ],
)
def test_a_faulty_query_says_why(published, query, message):
    with pytest.raises(OnefoldError, match=message):
        print_query(published.path, query)
