"""Past a limit a file is refused; at the limit it is read."""

import gzip
import io
import zipfile

import numpy as np
import pyarrow as pa
import pytest

from onefold.errors import OnefoldError
from onefold.readers import formats
from onefold.readers.formats import table_in, uploaded
from onefold.readers.limits import LONGEST_LINE, MOST_COLUMNS, MOST_MEMBERS, MOST_RAGGED
from onefold.readers.packing import members
from rewritings import parquet, with_part, workbook, zipped

MB = 10**6
SHEET = workbook([["a"], ["text"]])


def many_members():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for number in range(MOST_MEMBERS + 1):
            archive.writestr(str(number), "a")
    return buffer.getvalue()


def after_the_rows(xml, content=SHEET):
    return with_part(content, "sheet1", lambda given: given.replace(b"</sheetData>", xml + b"</sheetData>"))


def one_shared_string():
    long = with_part(SHEET, "sharedStrings", lambda xml: xml.replace(b"text", b"x" * MB))
    return after_the_rows(b'<row><c t="s"><v>1</v></c></row>' * 10_000, long)


def one_parquet_value():
    column = pa.DictionaryArray.from_arrays(np.zeros(50_000, np.int32), ["x" * MB])
    return parquet(pa.table({"a": column}), store_schema=False)


LONG, EXPANDS, WIDE = "a line is over 10,000,000", "more than 200 times", "more than 16,384 columns"
EXCESSES = {
    "first-line.csv": (lambda: b"a" * (LONGEST_LINE + 1), LONG),
    "line.csv": (lambda: b"a\n" + b"x" * (LONGEST_LINE + 1) + b"\n", LONG),
    "line.jsonl": (lambda: b'{"a": "' + b"x" * LONGEST_LINE + b'"}\n', LONG),
    "quote.csv": (lambda: b'a\n1\n"' + (b"x" * 999 + b"\n") * 15_000, "opened on line 3"),
    "columns.csv": (lambda: b"a" + b";" * MOST_COLUMNS, WIDE),
    "keys.jsonl": (lambda: b"{%b}" % b",".join(b'"%d":0' % n for n in range(MOST_COLUMNS + 1)), WIDE),
    "ragged.csv": (lambda: b"a;b\n" + b"x\n" * (MOST_RAGGED + 1), "lack the header's 2 cells"),
    "bomb.csv.gz": (lambda: gzip.compress(b"a\n") + gzip.compress(b"\n" * MB) * 1_000, EXPANDS),
    "bomb.zip": (lambda: zipped(b"a\n" * 25 * MB), EXPANDS),
    "members.zip": (many_members, "more than 1,000 files"),
    "bomb.xlsx": (lambda: after_the_rows(b" " * 50 * MB), EXPANDS),
    "row.xlsx": (lambda: after_the_rows(b"<row>" + b" " * 11 * MB + b"</row>"), "is over 10 MB"),
    "shared-string.xlsx": (one_shared_string, EXPANDS),
    "dictionary.parquet": (one_parquet_value, EXPANDS),
}


def count_rows(path, content):
    path.write_bytes(content)
    return sum(batch.rows.height for member in members(path) for batch in table_in(path, member).read(["a"]))


@pytest.mark.parametrize("name", EXCESSES)
def test_past_a_limit_a_file_is_refused(tmp_path, name):
    make, cause = EXCESSES[name]
    with pytest.raises(OnefoldError, match=cause):
        count_rows(tmp_path / name, make())


def test_at_a_limit_a_file_is_read(tmp_path):
    assert count_rows(tmp_path / "a.csv", b"a\n" + b"x" * LONGEST_LINE + b"\ny\n") == 2
    empty = b";" * (MOST_COLUMNS - 1) + b"\n"
    assert count_rows(tmp_path / "a.csv", b"a" + empty + b"1" + empty + b"\n" * MB) == 1
    far = b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'
    assert count_rows(tmp_path / "a.xlsx", after_the_rows(far)) == 2


def test_an_uploaded_workbook_has_a_limit_of_its_own(monkeypatch):
    monkeypatch.setattr(formats, "MOST_UPLOADED", len(SHEET))
    with pytest.raises(OnefoldError, match="unpacks to over"):
        uploaded(SHEET)
