"""Through a spreadsheet and back: sheets of verdicts, and the client's own file with its matches."""

import csv
import io
import json
import unicodedata
from datetime import date

import openpyxl
import polars as pl
import pytest
from openpyxl.utils.escape import unescape

from jobs import death
from onefold import writers
from onefold.commands.export import export
from onefold.commands.labels import import_labels, write_next
from onefold.errors import OnefoldError

# Each id, and what a spreadsheet saves in its place.
SAVED = {
    "007": "7",
    "7": "7",
    "1234567890123456": "1,23457E+15",
    "1234567890123459": "1234567890123450",
    "3-4": "03-avr",
    "1.10": "1,1",
    "12e3": "1,20E+04",
    "=1+1": "'=1+1",
}
HEADER = ["id", "surname", "given_names", "birth_date", "Solde", "Note", "Note", "", "=cmd", "rejected"]
ODD = ["-12,50", "=1+1", "a;=2\nb", " é ", "007", "<script>alert(1)</script>"]
ROWS = [
    ["dead", "Tarvouzel", "Odette", "17/02/1931", *ODD],
    ["short", "Lind"],
    *([one, "Vorlanec", "Marcel", "19380412", *[""] * 6] for one in SAVED),
    [""] * 10,
    ["", "Nameless", "Eva", "", *ODD],
    ["long", "Lind", "Eva", "", *ODD, "more"],
    ["alive", "'); drop table x; --", "<script>", "25/12/1980", *ODD],
    ["dead too", "Grandissol", "Yvette", "19400822", *[""] * 6],
]
DEAD = {
    "dead": ("Tarvouzel", "Odette", "19310217"),
    "dead too": ("Grandissol", "Yvette", "19400822"),
    "json": ("Pradouille", "Louis", "19290930"),
    "parquet": ("Quesnoval", "Jeannine", "19330719"),
    "xlsx": ("Kerboulez", "Yves", "19350607"),
}
DEATH = "20240115-01004-1"


def record(name):
    return dict(zip(HEADER, [name, *DEAD[name]], strict=False)) | {"Agence": "Brest"}


@pytest.fixture(scope="module")
def job(new_job):
    job = new_job()
    job.settings["fields"] = {name: name for name in HEADER[1:4]}
    job.settings["sources"]["clients"] = {"files": "clients*", "id": "id"}
    job.settings["thresholds"] = {"review": 0.01}
    with (job.folder / "clients.csv").open("w", encoding="cp1252", newline="") as file:
        csv.writer(file, delimiter=";").writerows([["Export du 3 mars"], HEADER, *ROWS])
    (job.folder / "clients.jsonl").write_text(json.dumps(record("json")))
    pl.DataFrame(record("parquet")).write_parquet(job.folder / "clients.parquet")
    book = openpyxl.Workbook()
    for row in ([*record("xlsx"), "Agence"], [*record("xlsx").values(), 12]):
        book.active.append(row)
    book.save(job.folder / "clients.xlsx")
    people = [("Vorlanec", "Marcelle", "19380412"), *DEAD.values()]
    job.write_deaths(
        death(f"{surname}*{name}/".upper(), 2, born, "", place="01004", act=str(act))
        for act, (surname, name, born) in enumerate(people, 1)
    )
    job.run()
    return job


def test_the_files_come_back_whole_with_their_matches(job, tmp_path):
    export(job.path, "clients", tmp_path / "out.xlsx")
    header, *rows = openpyxl.load_workbook(tmp_path / "out.xlsx", data_only=True).active.values
    assert header[:11] == (*HEADER[:6], "Note 7", "column 8", "=cmd", "rejected 10", "column 11")
    assert [[cell or "" for cell in row[:11]] for row in rows[:-3]] == [(row + [""] * 9)[:11] for row in ROWS]
    rows = [dict(zip(header, row, strict=True)) for row in rows]
    assert [(row["source_file"], row["Agence"], row["Agence 6"]) for row in rows[-3:]] == [
        ("clients.jsonl", "Brest", None), ("clients.parquet", "Brest", None), ("clients.xlsx", "Brest", "12"),
    ]  # fmt: skip

    def having(column):
        return [row["id"] for row in rows if row[column]]

    assert having("match_id") == having("death_date") == list(DEAD)
    assert having("awaits_review") == list(SAVED)
    assert having("rejected") == ["short", None, "long"]
    assert (rows[0]["death_place_code"], rows[0]["matched_surname"]) == ("01004", "TARVOUZEL")


def test_as_csv_they_keep_their_delimiter_and_run_nothing(job, tmp_path):
    export(job.path, "clients", tmp_path / "out.csv")
    header, first, *_ = csv.reader(io.StringIO((tmp_path / "out.csv").read_text("utf-8-sig")), delimiter=";")
    assert (header[8], first[4:7]) == ("'=cmd", ["-12,50", "'=1+1", "a;'=2\nb"])


def test_a_file_that_is_not_the_one_matched_is_refused(job, tmp_path):
    with pytest.raises(OnefoldError, match="The next run would read"):
        export(job.path, "clients", job.folder / "clients.csv")
    file = job.folder / "clients.jsonl"
    matched = file.read_bytes()
    file.unlink()
    with pytest.raises(OnefoldError, match=r"clients\.jsonl was matched, and is no longer"):
        export(job.path, "clients", tmp_path / "out.csv")
    file.write_bytes(matched.replace(b"Louis", b"Lucas"))
    with pytest.raises(OnefoldError, match="has changed since it was matched"):
        export(job.path, "clients", tmp_path / "out.csv")
    assert not list(tmp_path.iterdir())
    file.write_bytes(matched)
    export(job.path, "clients", tmp_path / "out.csv")


@pytest.mark.parametrize(
    ("cells", "message"),
    [(pl.int_range(2**20), "1,048,576 rows"), (pl.lit("x" * 2**15), "32,768 characters")],
)
def test_what_a_sheet_cannot_hold_is_refused(tmp_path, cells, message):
    with pytest.raises(OnefoldError, match=f"{message}.* more than a sheet holds"):
        writers.write_xlsx(pl.select(cells).lazy(), tmp_path / "out.xlsx")


def test_a_sheet_gives_back_any_text_and_each_kind_of_value(tmp_path):
    texts = ["<r><t>a</t></r>", " &amp; ", "a\r\n\tb\x01\uffff", "_x0041_", "=1", "é😀", None]
    days = [date(1900, 1, 1), date(1900, 2, 28), date(1900, 3, 1), date(2024, 2, 29), None, None, None]
    numbers, flags = [0.1, -1e-30, 2.0, 1e21, None, 0.0, 7.0], [True, False, None, *[True] * 4]
    rows = pl.DataFrame({"^.*$": texts, "day": days, "number": numbers, "flag": flags})
    writers.write_xlsx(rows.lazy(), out := tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(out, read_only=True).active
    header, *read = sheet.values
    assert list(header) == rows.columns
    assert [(text and unescape(text), day and day.date(), *rest) for text, day, *rest in read] == rows.rows()
    assert (sheet["A6"].data_type, sheet["A6"].number_format) == ("s", "@")


@pytest.fixture(scope="module")
def sheet(job):
    """The rows of the doubtful pairs, by left id."""
    write_next(job.path, file := job.folder / "next.xlsx", 100, "settle", "ada")
    header, *rows = openpyxl.load_workbook(file).active.values
    return {row[0]: dict(zip(header, row, strict=True)) for row in rows}


def imported(job, rows, encoding="utf-8", delimiter=","):
    """The standing verdicts."""
    with (file := job.folder / "verdicts.csv").open("w", encoding=encoding, newline="") as text:
        csv.writer(text, delimiter=delimiter).writerows([rows[0], *(row.values() for row in rows)])
    import_labels(job.path, file, "ada")
    return dict(job.query("select left_id, verdict from labels order by label_id"))


@pytest.mark.parametrize(
    ("encoding", "delimiter", "words"),
    [
        ("utf-8-sig", ",", {"same": "Same", "different": "DIFFERENT ", "unsure": "not sure"}),
        ("cp1252", ";", {"different": "Différente", "unsure": "pas sûr", "same": "même"}),
        (
            "utf-16",
            "\t",
            {"unsure": "?", "same": "OUI", "different": unicodedata.normalize("NFD", "différent")},
        ),
    ],
)
def test_a_saved_sheet_gives_each_verdict_to_its_own_pair(job, sheet, encoding, delimiter, words):
    meant = {one: list(words)[at % 3] for at, one in enumerate(SAVED)}
    rows = [sheet[one] | {"left_id": SAVED[one], "verdict": words[verdict]} for one, verdict in meant.items()]
    assert imported(job, rows, encoding, delimiter) == meant


@pytest.mark.parametrize(
    ("one", "changes", "message"),
    [
        ("007", {"left_id": "alive"}, "not those of its `pair`"),
        ("007", {"left_id": "8"}, "not those of its `pair`"),
        ("007", {"left_id": "7", "pair": ""}, "ids of another pair like these"),
        ("1.10", {"left_id": "1.1", "pair": ""}, "ids of another pair like these"),
        ("1234567890123459", {"left_id": "1234567890123450", "pair": ""}, "ids of another pair like these"),
        ("1234567890123456", {"left_id": "1,23457E+15", "pair": ""}, "no current record of clients"),
        ("3-4", {"left_id": "03-avr", "pair": ""}, "no current record of clients"),
        ("007", {"verdict": "peut-être"}, "unknown verdict"),
    ],
)
def test_a_row_that_may_mean_another_pair_is_refused(job, sheet, one, changes, message):
    with pytest.raises(OnefoldError, match=f"line 2: .*{message}"):
        imported(job, [sheet[one] | {"verdict": "same"} | changes])


def test_ids_that_no_spreadsheet_has_touched_need_no_pair(job, sheet):
    rows = [{"left_id": one, "right_id": DEATH, "verdict": "no"} for one in ("'7", "007", "1234567890123459")]
    verdicts = imported(job, rows)
    assert verdicts["7"] == verdicts["007"] == verdicts["1234567890123459"] == "different"
