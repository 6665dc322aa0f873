import csv
import gzip
import io
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from jobs import death
from onefold.config import Config
from onefold.config.layout import sides_of
from onefold.errors import OnefoldError
from onefold.readers import batch, source
from onefold.readers.packing import members
from rewritings import zipped

CLIENTS, DEATHS = sides_of(
    Config.model_validate(
        {
            "name": "readers",
            "link": ["clients", "deaths"],
            "fields": {"surname": "surname", "given_names": "given_names"},
            "sources": {
                "clients": {"files": "*", "id": "id"},
                "deaths": {"files": "*", "format": "insee-deaths"},
            },
        }
    )
)
HEADER = "id;surname;given_names\n"
AHMED = death("ZELKOUMI*AHMED ALI/", 1, "19350000", "93352", "BÔNE", "ALGÉRIE", act="417")
AHMED_READ = (
    "ZELKOUMI",
    "AHMED ALI",
    "1",
    "19350000",
    "93352",
    "BÔNE",
    "ALGÉRIE",
    "20240115",
    "75114",
    "417",
)
AHMED_CSV = (
    "nomprenom;sexe;datenaiss;lieunaiss;commnaiss;paysnaiss;datedeces;lieudeces;actedeces\n"
    '"ZELKOUMI*AHMED ALI/";"1";19350000;"93352";"BÔNE";"ALGÉRIE";20240115;"75114";"417"\n'
)


PACKINGS = {"rows.txt": bytes, "rows.GZ": gzip.compress, "rows.zip": zipped}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """A file's rows and the reasons for its rejects, each by line."""
    folder = tmp_path_factory.mktemp("files")

    def read(side, content, name="rows.txt"):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        batches = [batch for member in members(path) for batch in source.read(side, path, member)]
        return SimpleNamespace(
            rows={n: row for batch in batches for n, row in zip(batch.lines, batch.rows.rows(), strict=True)},
            rejects={line: reason for batch in batches for line, reason, _ in batch.rejects.rows()},
            is_cut=any(batch.ends_mid_row for batch in batches),
        )

    return read


@pytest.mark.parametrize("name", PACKINGS)
@pytest.mark.parametrize(
    ("side", "text", "rows"),
    [
        (DEATHS, f"\ufeff{AHMED}\r\n", {1: AHMED_READ}),
        (DEATHS, AHMED_CSV, {2: AHMED_READ}),
        (CLIENTS, f"{HEADER}007;Null;Zoé\n", {2: ("007", "Null", "Zoé")}),
    ],
    ids=["fixed width", "register as CSV", "clients"],
)
def test_each_format_is_read_plain_or_packed(read, side, text, rows, name):
    assert read(side, PACKINGS[name](text.encode()), name).rows == rows


@pytest.mark.parametrize("name", ["rows.GZ", "rows.zip"])
@pytest.mark.parametrize("side", [CLIENTS, DEATHS], ids=["clients", "deaths"])
def test_a_truncated_archive_is_refused(read, side, name):
    text = HEADER + "".join(f"{number};Null;Zoé\n" for number in range(50_000))
    with pytest.raises(OnefoldError, match="truncated or damaged"):
        read(side, PACKINGS[name](text.encode())[:-30], name)


def test_an_archive_with_a_password_is_refused(read):
    archive = bytearray(zipped(HEADER))
    archive[archive.index(b"PK\1\2") + 8] |= 1  # the flag of an encrypted member
    with pytest.raises(OnefoldError, match="needs a password"):
        read(CLIENTS, archive, "rows.zip")


def test_what_follows_the_act_number_is_ignored(read):
    assert read(DEATHS, AHMED[:154] + "2015030475114417      X").rows[1][-3:] == ("20150304", "75114", "417")


@pytest.mark.parametrize(
    ("name", "parts"),
    [("LE GALL*ANNE", ("LE GALL", "ANNE")), ("LE GALL/", ("LE GALL", "")), ("*ANNE/", ("", "ANNE"))],
)
def test_a_name_may_lack_its_marks(read, name, parts):
    assert read(DEATHS, death(name, 2, "19380412", "29019")).rows[1][:2] == parts


@given(at=st.integers(0, 7) | st.integers(94, 153), byte=st.integers(0x80, 0xFF))
@example(at=97, byte=0xD9)
@example(at=128, byte=0x83)
def test_a_stray_byte_loses_no_line_and_shifts_no_column(read, at, byte):
    damaged = AHMED[:at].encode() + bytes([byte]) + AHMED[at + 1 :].encode()
    rows = read(DEATHS, b"\n".join([AHMED.encode(), damaged, AHMED.encode()])).rows
    assert rows[1] == rows[3] == AHMED_READ
    assert (rows[2][1:5], rows[2][7:]) == (AHMED_READ[1:5], AHMED_READ[7:])


def test_a_register_in_latin_1_keeps_its_accents(read):
    assert read(DEATHS, f"{AHMED}\n{AHMED}\n".encode("latin-1")).rows == {1: AHMED_READ, 2: AHMED_READ}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_a_client_file_keeps_its_accents_as_spreadsheets_save_it(read, encoding):
    assert read(CLIENTS, f"{HEADER}1;Lefèvre;Zoé\n".encode(encoding)).rows == {2: ("1", "Lefèvre", "Zoé")}


@pytest.mark.parametrize("at", [40, 110], ids=["in the name", "in the town"])
@pytest.mark.parametrize("shift", [-3, -1, 1, 3])
def test_a_shifted_line_is_rejected_and_not_misread(read, at, shift):
    found = read(DEATHS, f"{AHMED}\n{AHMED[: at + shift]}{AHMED[at:]}\n")
    assert (list(found.rows), found.rejects) == ([1], {2: "the columns are shifted"})


@pytest.mark.parametrize("died", ["", "20240000", "2024", "INCONNUE"])
def test_a_bad_date_of_death_is_no_shift(read, died):
    assert read(DEATHS, death("LE GALL*ANNE/", 2, "", "", died=died)).rows[1][7] == died


@pytest.mark.parametrize(
    "text",
    [
        "id,surname,given_names\r\n7,Roy,Ana",
        "id\tsurname\tgiven_names\r7\tRoy\tAna\r",
        '"id"|"surname"|"given_names"\n"7"|" Roy "|"Ana"\n',
        "Given Names; ID ;notes;SURNAME;\nAna;7;a, b, c, d;Roy;\n",
        'sep=;\nClients, 5" cards\n\nid;surname;given_names\n;;\n7;Roy;Ana\n\n  ',
        'id;"a heading\nthat wraps";surname;"given\nnames"\n7;;Roy;Ana\n',
        f"{HEADER}7;Roy\0;Ana\n\x1a",
    ],
)
def test_a_client_file_is_read_however_it_was_saved(read, text):
    found = read(CLIENTS, text)
    assert (list(found.rows.values()), found.rejects, found.is_cut) == ([("7", "Roy", "Ana")], {}, False)


def test_a_reject_has_its_line_and_its_reason(read):
    found = read(
        CLIENTS, f'{HEADER}1;"Roy\nLee";Ana\n2;Roy\n;Roy;Ana\n{HEADER}3;{"x" * 1001};Ana\n4;Roy;Ana\n'
    )
    assert list(found.rows) == [2, 8]
    assert found.rejects == {
        4: "the header has 3 cells, and this row 2",
        5: "no id",
        6: "the header again",
        7: "a value of more than 1,000 characters",
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "the file is empty"),
        ("id;surnam;given_names\n", "no column 'surname'. Did you mean 'surnam'?"),
        ("id;surname;surname;given_names\n", "two columns named 'surname'"),
        ("1;Roy;Ana\n", "no header with the columns"),
        ('Clients\nid;"surname;given_names\n1;Roy;Ana\n', "opened on line 2"),
        (f'{HEADER}1;"Roy;Ana\n2;Lee;Bo\n', "opened on line 2"),
        (f'{HEADER}1;Lee;Bo\n2;Roy;"Ana\n3;Lee;Bo\n', "opened on line 3"),
        (f'{HEADER}1;Roy;"Ana\n2;"Lee";Bo\n', "opened on line 2"),
        (f'{HEADER}1;"Roy;Ana\n2;"Lee";Bo\n', "opened on line 2"),
    ],
)
def test_an_unreadable_file_is_refused_without_quoting_a_person(read, text, message):
    with pytest.raises(OnefoldError, match=r"^rows\.txt: ") as failure:
        read(CLIENTS, text)
    assert message in str(failure.value)
    assert "Roy" not in str(failure.value)


@pytest.mark.parametrize(
    ("side", "text"),
    [(CLIENTS, f"{HEADER}1;Roy;Ana\n2;Le"), (DEATHS, f"{AHMED}\n{AHMED[:120]}")],
    ids=["clients", "deaths"],
)
def test_a_file_that_stops_in_a_row_is_noticed(read, side, text):
    assert read(side, text).is_cut
    assert not read(side, text.rpartition("\n")[0]).is_cut


CELLS = st.text("aé王 ,'\"\\", max_size=6) | st.sampled_from(["a;b", "a\nb", "\na\n\n\nb\n", "NULL"])


@given(st.lists(st.lists(CELLS, min_size=1, max_size=3), max_size=60))
def test_each_delimited_row_is_a_record_or_a_reject_on_its_own_line(read, rows):
    text, kept, rejected = io.StringIO(), {}, set()
    text.write(f"\ufeff{HEADER}")
    # If nearly every row ended with an empty cell, it would be taken for a trailing delimiter.
    rows = [["a", "b"], ["a", "b"], *rows]
    for number, cells in enumerate(rows):
        text.write("\n" * (number % 3 == 2))
        line = text.getvalue().count("\n") + 1
        csv.writer(text, delimiter=";").writerow([number, *cells])
        if len(cells) == 2:
            kept[line] = (str(number), *(cell.strip() for cell in cells))
        else:
            rejected.add(line)
    with patch.object(batch, "CHARACTERS_PER_BATCH", 64):
        found = read(CLIENTS, text.getvalue())
    assert (found.rows, set(found.rejects)) == (kept, rejected)


JUNK = st.binary(max_size=200).map(lambda junk: b"x" + junk.translate(None, b"\r\n"))


@given(st.lists(st.just(AHMED.encode()) | st.just(b"") | JUNK, max_size=30))
def test_each_line_of_the_register_is_a_record_or_a_reject(read, lines):
    lines = [AHMED.encode(), *lines]
    with patch.object(batch, "CHARACTERS_PER_BATCH", 300):
        found = read(DEATHS, b"\n".join(lines))
    assert sorted([*found.rows, *found.rejects]) == [n for n, line in enumerate(lines, 1) if line]
    assert all(found.rows[n] == AHMED_READ for n, line in enumerate(lines, 1) if line == AHMED.encode())
