"""Open a file as text: plain, gzip, or a member of a zip archive."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import IO, TextIO, cast

import chardet

from onefold.errors import OnefoldError

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
SAMPLE_BYTES = 200_000


@contextmanager
def readable(path: Path) -> Iterator[None]:
    try:
        yield
    except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error):
        raise OnefoldError(f"{path.name} is a truncated or damaged archive. Fetch it again.") from None
    except (OSError, UnicodeError) as error:
        raise OnefoldError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None


def members(path: Path) -> list[str]:
    """The files in a zip archive, less the hidden ones. Any other file has one member, with no name."""
    if path.suffix.lower() != ".zip":
        return [""]
    with readable(path), zipfile.ZipFile(path) as archive:
        names = [
            n for n in archive.namelist() if not n.endswith("/") and not PurePath(n).name.startswith(".")
        ]
    if not names:
        raise OnefoldError(f"{path.name} is an empty archive. Fetch it again.")
    return sorted(names)


@contextmanager
def open_text(path: Path, member: str = "", encoding: str | None = None) -> Iterator[TextIO]:
    with readable(path), ExitStack() as stack:
        if member:
            try:
                stream = stack.enter_context(zipfile.ZipFile(path)).open(member)
            except RuntimeError:
                raise OnefoldError(
                    f"{path.name} needs a password, or is compressed in an unusual way. Unzip it first."
                ) from None
        else:
            stream = cast(IO[bytes], gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb"))  # noqa: SIM115
        yield decoded(stack.enter_context(stream), encoding)


def decoded(stream: IO[bytes], encoding: str | None = None) -> TextIO:
    """Every line ending is read as \\n, and a byte that cannot be decoded as one replacement character."""
    encoding = encoding or chardet.detect(stream.read(SAMPLE_BYTES), include_encodings=ENCODINGS)["encoding"]
    stream.seek(0)
    return io.TextIOWrapper(stream, encoding or "utf-8", errors="replace")
