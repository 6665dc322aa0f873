"""Each rewriting of a file gives the rows of the clean one, or an error that names the file and the cause."""

import gzip
import unicodedata
import uuid
from datetime import date, datetime
from decimal import Decimal
from types import SimpleNamespace
from unittest.mock import patch
from zoneinfo import ZoneInfo

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jobs import death
from onefold.config import Config
from onefold.config.layout import sides_of
from onefold.config.schema import Source
from onefold.errors import OnefoldError
from onefold.guessing.job import guess_configuration
from onefold.readers import batch, insee, source
from onefold.readers.formats import table_in, uploaded
from onefold.readers.packing import members
from onefold.readers.sheets import has_columns, read_whole
from rewritings import (
    COMPRESSIONS,
    OWN_LAYOUTS,
    REGISTER_REWRITINGS,
    REWRITINGS,
    delimited,
    fixed_width,
    json_lines,
    parquet,
    widths_of,
    with_part,
    workbook,
    zipped,
)

CLIENTS = [
    ["id", "Nom d'usage", "Prénom", "birth date", "postcode"],
    ["007", "Lefèvre", "Zoé", "1935-03-14", "75001"],
    ["x7", "O'Neill, Jr", "Seán", "1984-12-01", ""],
    ["8", "Null", "", "", "29200"],
]
DEATHS = [
    insee.HEADERS,
    ["ZELKOUMI*AHMED ALI/", "1", "19350000", "93352", "BÔNE", "ALGÉRIE", "20240115", "75114", "417"],
    ["LE GALL*ANNE/", "2", "19380412", "01004", "AMBÉRIEU", "", "20240116", "06088", "12"],
]
CLEAN = delimited(CLIENTS)


def side_of(name, **settings):
    columns = {"surname": "Nom d'usage", "given_names": "Prénom"}
    sources = {
        "clients": {"files": "*", "id": "id", "columns": columns},
        "deaths": {"files": "*", "format": "insee-deaths"},
    }
    sources[name] |= settings
    fields = {field: field for field in (*columns, "birth_date", "postcode")[: 4 - (name == "deaths")]}
    config = Config.model_validate(
        {"name": "formats", "link": [*sources], "fields": fields, "sources": sources}
    )
    return sides_of(config)[name == "deaths"]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def read(suffix, content, name="clients", **settings):
        (path := folder / f"rows{suffix}").write_bytes(content)
        batches = [
            one for member in members(path) for one in source.read(side_of(name, **settings), path, member)
        ]
        return SimpleNamespace(
            path=path,
            rows=[
                [unicodedata.normalize("NFC", c) for c in row] for one in batches for row in one.rows.rows()
            ],
            lines=[line for one in batches for line in one.lines],
            rejects={line: reason for one in batches for line, reason, _ in one.rejects.rows()},
            is_cut=any(one.ends_mid_row for one in batches),
        )

    return read


def rewritten(read, rewriting, rows, name="clients"):
    settings = rewriting.settings(rows) if rewriting.settings else {}
    found = read(rewriting.suffix, rewriting.write(rows), name, **settings)
    assert (found.rejects, found.is_cut) == ({}, False)
    return found


@pytest.mark.parametrize("name", REWRITINGS | OWN_LAYOUTS)
def test_a_rewritten_client_file_gives_the_same_rows(read, name):
    assert rewritten(read, (REWRITINGS | OWN_LAYOUTS)[name], CLIENTS).rows == CLIENTS[1:]


@pytest.mark.parametrize("name", REWRITINGS | REGISTER_REWRITINGS)
def test_a_rewritten_register_gives_the_same_rows(read, name):
    rows = DEATHS if name in REWRITINGS else [death(*row) for row in DEATHS[1:]]
    found = rewritten(read, (REWRITINGS | REGISTER_REWRITINGS)[name], rows, "deaths")
    assert found.rows == [[*row[0].strip("/").split("*"), *row[1:]] for row in DEATHS[1:]]


def test_a_register_that_a_spreadsheet_has_typed_keeps_its_ids(read):
    row = ["LE GALL*ANNE/", 2, date(1938, 4, 12), 1004, "AMBÉRIEU", "", date(2024, 1, 16), 6088, 12]
    assert read(".xlsx", workbook([DEATHS[0], row]), "deaths").rows == [["LE GALL", "ANNE", *DEATHS[2][1:]]]


@pytest.mark.parametrize(
    "name",
    [
        "a title and empty rows", "a delimiter after each row", "a delimiter after the header", "utf-16",
        "xlsx with other sheets", "xlsx in a zip", "Parquet with types", "JSON Lines", ".zst",
    ],
)  # fmt: skip
def test_guessing_and_whole_sheets_read_as_the_load_does(read, name):
    path, clean = (rewritten(read, REWRITINGS[one], CLIENTS).path for one in (name, "bars"))
    guessed = guess_configuration([path])
    assert guessed == guess_configuration([clean]).replace(clean.name, path.name)
    assert has_columns(path, ["id", "postcode"])
    assert not has_columns(path, ["id", "verdict"])
    assert read_whole(path, ["id"])["id"].to_list() == ["007", "x7", "8"]


@pytest.mark.parametrize("name", ["cp1252", "xlsx", "Parquet", "JSON Lines"])
def test_an_upload_needs_no_name(name):
    batches = uploaded(REWRITINGS[name].write(CLIENTS)).read(CLIENTS[0])
    assert [list(row) for one in batches for row in one.rows.rows()] == CLIENTS[1:]


@pytest.mark.parametrize("name", [*COMPRESSIONS, "zip"])
def test_a_compressed_upload_is_not_told_to_change_its_name(name):
    with pytest.raises(OnefoldError, match="Unpack it first"):
        uploaded(REWRITINGS[name].write(CLIENTS))


def cells_of(table, *names):
    return [cell for one in table.read(names) for row in one.rows.rows() for cell in row]


def test_a_workbook_s_cells_become_the_text_that_was_meant():
    cells = {
        "75001": 75001.0, "01000": (1000, "00000"), "0612345678": (612345678, '0#" "##" "##" "##" "##'),
        "185057800608436": 185057800608436, "0.3": 0.1 + 0.2, "12": (12, "0.00"), "true": True,
        "1935-03-14 10:30:00": datetime(1935, 3, 14, 10, 30), "1935-03-00": (date(1935, 3, 1), "mmm-yy"),
        "1935-03-01": date(1935, 3, 1), "a\rb": "a\rb\0", "=1+1": "=1+1",
    }  # fmt: skip
    assert cells_of(uploaded(workbook([["x"], *([cell] for cell in cells.values())])), "x") == list(cells)


def test_a_formula_gives_its_saved_value_and_matters_only_where_it_is_read():
    rows = [["x", "other"], [("=1+1", "0", 2), "=A1"], [("=A1", "@", "y"), "=A1"]]
    assert cells_of(uploaded(workbook(rows, {"strings_to_formulas": True})), "x") == ["2", "y"]


@pytest.mark.parametrize(
    ("column", "text"),
    [
        (pa.array([2**60 + 1, None]), str(2**60 + 1)),
        (pa.array([33612345678.0, float("nan")]), "33612345678"),
        (pa.array([Decimal("75001.00"), None]), "75001"),
        (pa.array([datetime(1935, 3, 14, 10, 30), None]), "1935-03-14 10:30:00"),
        (pa.array([datetime(1985, 3, 14, tzinfo=ZoneInfo("Europe/Paris")), None]), "1985-03-14"),
        (pa.array([date(1, 1, 1), None]), "0001-01-01"),
        (pa.array([["red", "blue"], []]), "red;blue"),
        (pa.array(["Zoé".encode(), None]), "Zoé"),
        (pa.array([uuid.UUID(int=7).bytes, None], pa.uuid()), str(uuid.UUID(int=7))),
        (pa.array([" a\0b ", None]).dictionary_encode(), "ab"),
        (pa.nulls(2), ""),
    ],
    ids=lambda given: str(getattr(given, "type", "")),
)
def test_a_typed_column_becomes_text(column, text):
    assert cells_of(uploaded(parquet(pa.table({"x": column}))), "x") == [text, ""]


def test_json_keeps_numbers_as_written_and_finds_a_key_however_late():
    lines = (
        '{"id": 1.10}\n' * 1_500 + '{"ID": 12345678901234567890, "a": {"b": ["x", 2]}, "c": "\\ud800\\u0000"}'
    )
    cells = cells_of(uploaded(lines.encode()), "id", "a.b", "c")
    assert cells == [*["1.10", "", ""] * 1_500, "12345678901234567890", "x;2", "?"]


def test_a_key_with_half_a_character_is_no_column():
    (header,) = uploaded(b'\xef\xbb\xbf{"id": 1, "\\ud800": 2}').headers()
    assert header.cells == ["id"]


@pytest.mark.parametrize("name", [*COMPRESSIONS, "zip"])
def test_an_archive_is_refused_wherever_it_is_cut(read, name):
    whole = REWRITINGS[name].write(CLIENTS)
    for length in range(0, len(whole), 5):
        with pytest.raises(OnefoldError):
            read(REWRITINGS[name].suffix, whole[:length])


LONG = [*CLIENTS[:2], ["9", "x" * 30_000, "", "", ""], CLIENTS[2]]
PADDED = fixed_width(CLIENTS, 1)
WIDTHS = {"widths": widths_of(CLIENTS)}
TRAILING = REWRITINGS["a delimiter after each row"].write([*CLIENTS, *CLIENTS[1:]])
FORMULA = workbook([*CLIENTS, ["8", "=B2"]], {"strings_to_formulas": True})
RAGGED = {
    "too few cells": (".csv", CLEAN.replace(b"Zo\xc3\xa9;", b""), {}, 2, "has 5 cells, and this row 4"),
    "an empty cell too many": (".csv", CLEAN.replace(b", Jr", b";Jr"), {}, 3, "has 5 cells, and this row 6"),
    "beyond the header": (".csv", TRAILING.replace(b"75001;", b"x;75001", 1), {}, 2, "beyond the header"),
    "not JSON": (".jsonl", json_lines(CLIENTS).replace(b'"x7"', b"x7"), {}, 2, "not a JSON object"),
    "deep JSON": (".jsonl", json_lines(CLIENTS) + b'{"a":' * 50_000 + b"\n", {}, 4, "not a JSON object"),
    "a short line": (".txt", PADDED.replace("Zoé ", "Zoé").encode(), WIDTHS, 1, "this line has"),
    "a long line": (".txt", PADDED.replace("Jr", "Junior").encode(), WIDTHS, 2, "this line has"),
    "a long cell": (".csv", delimited(LONG).replace(b"xx", b"x" * 600), {}, 3, "more than 1,000"),
    "a long cell in xlsx": (".xlsx", workbook(LONG), {}, 3, "more than 1,000"),
    "a formula saved as 0": (".xlsx", FORMULA, {}, 5, "no saved value"),
    "a formula with no value": (
        ".xlsx",
        with_part(
            FORMULA,
            "sheet1",
            lambda xml: xml.replace(b"<v>0</v></c></row></sheetData>", b"<v/></c></row></sheetData>"),
        ),
        {},
        5,
        "no saved value",
    ),
    "a long cell in Parquet": (".parquet", parquet(LONG), {}, 2, "more than 1,000"),
    "a long cell in JSON": (".jsonl", json_lines(LONG), {}, 2, "more than 1,000"),
}


@pytest.mark.parametrize("name", RAGGED)
def test_a_bad_row_is_rejected_and_the_others_are_kept(read, name):
    suffix, content, settings, line, reason = RAGGED[name]
    found = read(suffix, content, **settings)
    assert list(found.rejects) == [line]
    assert reason in found.rejects[line]
    assert len(found.rows) >= 2
    assert all(row in CLIENTS for row in found.rows)


def test_a_file_that_stops_in_a_row_is_noticed(read):
    assert read(".jsonl", json_lines(CLIENTS)[:-9]).is_cut
    assert read(".txt", PADDED[:-9].encode(), **WIDTHS).is_cut


def test_the_size_that_a_sheet_declares_is_not_believed(read):
    assert (
        read(
            ".xlsx", with_part(workbook(CLIENTS), "sheet1", lambda xml: xml.replace(b"A1:E4", b"A1:B2"))
        ).rows
        == CLIENTS[1:]
    )


LACKING = [row[:-1] for row in CLIENTS]
WRITERS = {".csv": delimited, ".xlsx": workbook, ".parquet": parquet, ".jsonl": json_lines}
REFUSED = [
    *((suffix, b"", "the file is empty") for suffix in (*WRITERS, ".zip", *COMPRESSIONS)),
    (".gz", gzip.compress(b""), "the file is empty"),
    (".xlsx", workbook([]), "the file is empty"),
    (".jsonl", b"\n\n", "the file is empty"),
    *((suffix, pack(CLEAN)[:-5], "truncated or damaged") for suffix, pack in COMPRESSIONS.items()),
    (".gz", gzip.compress(CLEAN)[:-8] + bytes(8), "truncated or damaged"),
    (".xlsx", workbook(CLIENTS)[:-30], "truncated or damaged"),
    (".xlsx", with_part(workbook(CLIENTS), "sheet1", lambda xml: xml[:-200]), "truncated or damaged"),
    (".parquet", parquet(CLIENTS)[:-30], "truncated or damaged"),
    *((suffix, write(LACKING), "no column 'postcode'") for suffix, write in WRITERS.items()),
    (".csv", workbook(CLIENTS), "End its name with .xlsx"),
    (".zip", workbook(CLIENTS), "End its name with .xlsx"),
    (".xlsx", zipped(CLEAN), "End its name with .zip"),
    (".csv", parquet(CLIENTS), "End its name with .parquet"),
    *((".csv", pack(CLEAN), f"End its name with {suffix}") for suffix, pack in COMPRESSIONS.items()),
    *((suffix, CLEAN, "this is text, and not") for suffix in (".xlsx", ".parquet", ".gz", ".zip")),
    *((suffix, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "an old .xls") for suffix in (".xls", ".xlsx")),
    (".xlsx", with_part(workbook(CLIENTS), ".rels", lambda _: b"purl.oclc.org/ooxml"), "an ordinary xlsx"),
    (".xls", b"<html><table>", "a web page"),
    (".csv", b"%PDF-1.7\n", "this is a PDF"),
    (".jsonl", CLEAN, "not JSON Lines"),
    (".json", b'[{"id": 1}]', "not JSON Lines"),
    (".csv", json_lines(CLIENTS), "no header with the columns"),
    (".xlsx", workbook(North=CLIENTS, South=CLIENTS), "'North', 'South'. Name one as `sheet:`"),
    (".parquet", parquet([CLIENTS[0], [*CLIENTS[1][:-1], {"a": 1}]]), "the column 'postcode' holds struct"),
]


@pytest.mark.parametrize(
    ("suffix", "content", "cause"), REFUSED, ids=lambda given: isinstance(given, str) and given
)
def test_an_unreadable_file_is_named_with_the_cause(read, suffix, content, cause):
    with pytest.raises(OnefoldError) as refusal:
        read(suffix, content)
    assert str(refusal.value).startswith(f"rows{suffix}: ")
    assert cause in str(refusal.value)
    assert "Lef" not in str(refusal.value)


def test_a_misspelt_sheet_is_named(read):
    with pytest.raises(OnefoldError, match="Did you mean 'Feuil1'"):
        read(".xlsx", workbook(CLIENTS), sheet="Feuille1")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"table": "clients"}, "one of `files`, `table` and `query`"),
        ({"format": "fixed-width"}, "go together"),
        ({"widths": {"id": "0"}}, "give each column's width"),
        ({"connection": "CRM"}, "connection belongs to"),
        ({"connection": "postgresql://ada@crm"}, "the name of an environment variable"),
    ],
)
def test_keys_that_do_not_go_together_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        side_of("clients", **settings)


CELLS = st.text("aé王 ,;'\"\\<&{_x0", max_size=8)


@settings(max_examples=20)
@given(st.lists(st.lists(CELLS, min_size=4, max_size=4), min_size=1, max_size=12), st.integers(20, 400))
@pytest.mark.parametrize("name", ["commas", "utf-16", "xlsx", "Parquet", "JSON Lines", "fixed width"])
def test_any_table_is_read_back_whatever_the_size_of_a_batch(read, name, cells, size):
    rows = [[f"n{number}", *row] for number, row in enumerate(cells)]
    with patch.object(batch, "CHARACTERS_PER_BATCH", size):
        found = rewritten(read, (REWRITINGS | OWN_LAYOUTS)[name], [CLIENTS[0], *rows])
    assert found.rows == [[cell.strip() for cell in row] for row in rows]
    assert found.lines == list(range(found.lines[0], found.lines[0] + len(rows)))


@given(st.text("aéÉç’œ€ß ", min_size=1), st.integers(0x80, 0xFF))
def test_a_stray_byte_costs_no_other_letter_of_a_stated_encoding(tmp_path_factory, name, byte):
    path = tmp_path_factory.getbasetemp() / "stray.csv"
    path.write_bytes(f"x\na{name}a\nb".encode() + bytes([byte]) + f"{name}b\n".encode())
    whole, damaged = cells_of(table_in(path, "", Source(files="x", encoding="utf-8")), "x")
    assert (whole, damaged[0], damaged[2:]) == (f"a{name}a", "b", f"{name}b")
