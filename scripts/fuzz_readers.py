"""Feed the readers mutated files. Anything but tidy rows or a OnefoldError stops the run, and is saved.

uv pip install atheris
python scripts/fuzz_readers.py -max_total_time=300 [-seed=1] [a saved input, to replay it]
"""

import gzip
import io
import sys
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from pathlib import Path

import atheris
import polars as pl
import xlsxwriter

with atheris.instrument_imports(include=["onefold"]):
    from onefold.config.schema import Source
    from onefold.errors import OnefoldError
    from onefold.guessing.sample import is_register, sample
    from onefold.readers import batch, insee, parquet, xlsx  # noqa: F401
    from onefold.readers.formats import table_in
    from onefold.readers.packing import members

WANTED = ["id", "name"]
CSV = 'Title\nid;name;x\n1;"Zoé\n""A""";\n2;Roy\n\n3;Lee;x\n'.encode()
JSON = b'{"id": 1.0, "name": ["a", null], "x": {"y": "\\u00e9"}}\n{"id": "2", "\\ud800": 1}\n'
DEATH = f"{'ROY*ANA/':80}21938041229019{'BRÉST':60}2024011575114417\n".encode()
LIMITS = ["-timeout=20", "-rss_limit_mb=1000", "-max_len=30000", "-len_control=0"]
SHEET = "xl/worksheets/sheet1.xml"


def _workbook() -> dict[str, bytes]:
    with xlsxwriter.Workbook(buffer := io.BytesIO(), {"default_date_format": "mmm-yy"}) as book:
        sheet = book.add_worksheet()
        for line, row in enumerate([WANTED, [1.5, date(1935, 3, 1)], [True, "a_x0041_"], [7, "=1/0"]]):
            sheet.write_row(line, 0, row)
    with zipfile.ZipFile(buffer) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _zipped(parts: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _parquet() -> bytes:
    rows = pl.DataFrame({"id": [date(1935, 3, 1), None], "name": [["a", "b"], []], "x": ["c", "c"]})
    rows.write_parquet(buffer := io.BytesIO(), compression="uncompressed")
    return buffer.getvalue()


PARTS = _workbook()
# An input's first byte picks one: a file's name, its settings, a seed, and what makes the file of the rest.
TARGETS: list[tuple[str, dict[str, object], bytes, Callable[[bytes], bytes]]] = [
    ("a.csv", {}, CSV, bytes),
    ("a.csv", {}, CSV, lambda rows: b"id,name\n" + rows.replace(b";", b",")),
    ("a.csv", {}, CSV.decode().encode("utf-16"), bytes),
    ("a.csv.gz", {}, gzip.compress(CSV), bytes),
    ("a.zip", {}, _zipped({"a.csv": CSV}), bytes),
    ("a.jsonl", {}, JSON, bytes),
    ("a.txt", {"widths": {"id": 3, "name": 5}}, b"1  Roy  \n2  Lee  \n3  L", bytes),
    ("a.txt", {"widths": [3, 5]}, b"id name\n1  Roy\n", bytes),
    ("a.txt", {"format": "insee-deaths"}, DEATH, bytes),
    ("a.xlsx", {}, PARTS[SHEET], lambda xml: _zipped(PARTS | {SHEET: xml})),
    ("a.xlsx", {}, _zipped(PARTS), bytes),
    ("a.parquet", {}, _parquet(), bytes),
]


def try_one(folder: Path, given: bytes) -> None:
    if len(given) < 2:
        return
    name, settings, _, make = TARGETS[given[0] % len(TARGETS)]
    batch.CHARACTERS_PER_BATCH = 16 << given[1] % 8
    (path := folder / name).write_bytes(make(given[2:]))
    with suppress(OnefoldError):
        for member in members(path):
            table, last = table_in(path, member, Source.model_validate({"files": name, **settings})), 0
            for one in insee.read(table) if "format" in settings else table.read(WANTED):
                lines = [last, *one.lines]
                assert lines == sorted(set(lines)) and len(one.lines) == one.rows.height
                assert not set(lines) & set(one.rejects["line"]) and one.rejects.schema == batch.REJECTS
                assert all("\0" not in cell for row in one.rows.rows() for cell in row)
                last = lines[-1]
    with suppress(OnefoldError):
        if not settings and not is_register(path):
            sample(path)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        (corpus := Path(folder, "corpus")).mkdir()
        for at, (_, _, seed, _) in enumerate(TARGETS):
            (corpus / str(at)).write_bytes(bytes([at, 7]) + seed)
        is_replay = any(not argument.startswith("-") for argument in sys.argv[1:])
        arguments = [*sys.argv, *LIMITS, *[str(corpus)] * (not is_replay)]
        atheris.Setup(arguments, lambda given: try_one(Path(folder), given))
        atheris.Fuzz()


if __name__ == "__main__":
    main()
