"""CPU time and peak memory of the readers: each format at two sizes, then files made to pass a limit."""

import argparse
import gzip
import io
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from onefold.config.schema import Source
from onefold.errors import OnefoldError
from onefold.readers import parquet, xlsx  # noqa: F401
from onefold.readers.formats import table_in
from onefold.readers.packing import members
from onefold.readers.postgres import open_relation
from onefold.readers.table import Table
from onefold.warehouse.database import server_address
from onefold.writers import write_xlsx

COLUMNS, WIDTH = list("abcdefgh"), 12
HEADER = ";".join(COLUMNS).encode() + b"\n"
SHEET, MB = "xl/worksheets/sheet1.xml", 10**6


def rows_of(count: int) -> pl.DataFrame:
    numbers = np.random.default_rng(0).integers(10**7, size=(count, len(COLUMNS)))
    return pl.DataFrame(numbers, COLUMNS).select(pl.all().cast(pl.String).str.replace("7", "é"))


def write_fixed_width(rows: pl.DataFrame, path: Path) -> None:
    rows.select(pl.concat_str(pl.all().str.pad_end(WIDTH))).write_csv(path, include_header=False)


def write_gzip(blocks: Iterable[bytes], path: Path, level: int = 9) -> None:
    with gzip.open(path, "wb", level) as file:
        file.writelines(blocks)


def write_sheet(blocks: Iterable[bytes], path: Path) -> None:
    """A workbook with a header, and then that XML."""
    write_xlsx(rows_of(0).lazy(), path)
    with (
        zipfile.ZipFile(io.BytesIO(path.read_bytes())) as given,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as made,
    ):
        for name in given.namelist():
            before, end, after = given.read(name).partition(b"</sheetData>")
            with made.open(name, "w") as part:
                part.writelines([before, *(blocks if name == SHEET else ()), end, after])


def write_one_value(path: Path) -> None:
    column = pa.DictionaryArray.from_arrays(np.zeros(MB, np.int32), ["x" * MB])
    pq.write_table(pa.table(dict.fromkeys(COLUMNS, column)), path, store_schema=False)


FORMATS: dict[str, Callable[[pl.DataFrame, Path], object]] = {
    "rows.csv": lambda rows, path: rows.write_csv(path),
    "windows-1252.csv": lambda rows, path: path.write_bytes(rows.write_csv().encode("cp1252")),
    "rows.csv.gz": lambda rows, path: write_gzip([rows.write_csv().encode()], path, 1),
    "fixed-width.txt": write_fixed_width,
    "rows.parquet": lambda rows, path: rows.write_parquet(path),
    "rows.jsonl": lambda rows, path: rows.write_ndjson(path),
    "rows.xlsx": lambda rows, path: write_xlsx(rows.lazy(), path),
}
EXCESSES: dict[str, Callable[[Path], object]] = {
    "long-line.csv": lambda path: path.write_bytes(HEADER + b"x" * 200 * MB),
    "long-line.jsonl": lambda path: path.write_bytes(b'{"a": "' + b"x" * 200 * MB),
    "open-quote.csv": lambda path: path.write_bytes(HEADER + b'"' + HEADER * 10 * MB),
    "many-columns.csv": lambda path: path.write_bytes(b"a;" * MB),
    "many-keys.jsonl": lambda path: path.write_text(json.dumps(dict.fromkeys(range(500_000)))),
    "bomb.csv.gz": lambda path: write_gzip([HEADER, *[b"1;2;3;4;5;6;7;8\n" * MB] * 60], path),
    "bomb-of-empty-lines.csv.gz": lambda path: write_gzip([HEADER, *[b"\n" * MB] * 500], path),
    "bomb-of-ragged-lines.csv.gz": lambda path: write_gzip([HEADER, *[b"x\n" * MB] * 250], path),
    "bomb.jsonl.gz": lambda path: write_gzip([b"{}\n" * MB] * 200, path),
    "bomb.xlsx": lambda path: write_sheet([b"<row/>" * MB] * 100, path),
    "long-row.xlsx": lambda path: write_sheet([b"<row>", b"<c/>" * 7 * MB, b"</row>"], path),
    "far-cell.xlsx": lambda path: write_sheet([b'<row r="1048576"><c r="XFD1"><v>1</v></c></row>'], path),
    "one-long-value.parquet": write_one_value,
}


def timed(table: Table) -> None:
    started = time.process_time()
    try:
        outcome = f"{sum(batch.rows.height for batch in table.read(COLUMNS)):,} rows"
    except OnefoldError as error:
        outcome = str(error)
    # Not getrusage, which counts the parent's peak too.
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) // 1024
    print(f"{time.process_time() - started:6.2f} s {peak:5} MB  {outcome}")


def read(given: str) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (3_000 * MB, 3_000 * MB))
    if given.isdigit():
        cells = ", ".join(f"left(md5((n * {at})::text), 7) as {name}" for at, name in enumerate(COLUMNS, 1))
        query = f"select {cells} from generate_series(1, {given}) as n"
        with server_address() as dsn, open_relation(dsn, None, query) as relation:
            timed(relation)
    else:
        source = Source(files=[given], widths=dict.fromkeys(COLUMNS, WIDTH)) if ".txt" in given else None
        timed(table_in(Path(given), members(Path(given))[0], source))


def measure(label: str, given: object) -> None:
    print(f"{label:30}", end="", flush=True)
    subprocess.run([sys.executable, __file__, "--read", str(given)], check=False)
    if isinstance(given, os.PathLike):
        Path(given).unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000, help="the smaller size; a tenth of it for xlsx")
    parser.add_argument("--only", default="", help="the files whose names hold this")
    parser.add_argument("--read", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.read:
        read(given.read)
        return
    with tempfile.TemporaryDirectory() as folder:
        for name, write in FORMATS.items():
            for count in (given.rows, 10 * given.rows) if given.only in name else ():
                write(rows_of(count // 10 if "xlsx" in name else count), path := Path(folder, name))
                measure(name, path)
        for count in (given.rows, 10 * given.rows) if given.only in "postgres" else ():
            measure("postgres", count)
        for name, make in EXCESSES.items():
            if given.only in name:
                make(path := Path(folder, name))
                measure(name, path)


if __name__ == "__main__":
    main()
