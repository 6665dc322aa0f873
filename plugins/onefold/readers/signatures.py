"""What a file's first bytes say that it is, so that a wrong format is named and never read as text."""

import re

from onefold.errors import OnefoldError

SIGNATURE_BYTES = 512
TEXT, ZIP, PARQUET = "text", "a workbook or a zip archive", "a Parquet file"
RESAVE = "Save it as xlsx or CSV."
# How each kind starts, and what to do if it was not expected.
KINDS = {
    "an OpenDocument file": (rb"PK\x03\x04.{26}mimetype", RESAVE),
    ZIP: (rb"PK(?:\x03\x04|\x05\x06)", "End its name with .xlsx or .zip."),
    PARQUET: (rb"PAR1[\x00-\x1f]", "End its name with .parquet."),
    "a gzip archive": (rb"\x1f\x8b", "End its name with .gz."),
    "a bzip2 archive": (rb"BZh\d(?:1AY&SY|\x17rE8P)", "End its name with .bz2."),
    "an xz archive": (rb"\xfd7zXZ\x00", "End its name with .xz."),
    "a Zstandard archive": (rb"\x28\xb5\x2f\xfd", "End its name with .zst."),
    "a tar, 7z or RAR archive": (rb".{257}ustar[\x00 ]|7z\xbc\xaf|Rar!\x1a", "Unpack it first."),
    "an old .xls workbook, or one with a password": (rb"\xd0\xcf\x11\xe0", RESAVE),
    "a PDF": (rb"%PDF-", "Export the rows as xlsx or CSV."),
    "an image": (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a", "Export the rows as xlsx or CSV."),
    "an SQLite database": (rb"SQLite format 3\x00", "Export the rows as CSV."),
    "a web page or XML": (rb"(?:\xef\xbb\xbf)?\s*<(?i:!doctype|html|\?xml|table)", RESAVE),
}


def kind_of(start: bytes) -> str:
    return next((kind for kind, (mark, _) in KINDS.items() if re.match(mark, start, re.DOTALL)), TEXT)


def expect(kind: str, start: bytes) -> None:
    if not start:
        raise empty_file()
    if (found := kind_of(start)) != kind:
        remedy = KINDS[found][1] if found in KINDS else "If it is CSV, end its name with .csv."
        raise OnefoldError(f"this is {found}, and not {kind}. {remedy}")


def empty_file() -> OnefoldError:
    return OnefoldError("the file is empty. Export or fetch it again.")
