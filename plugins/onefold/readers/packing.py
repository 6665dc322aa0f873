"""A file's bytes: plain, compressed, or in a zip archive."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePath
from typing import IO, Any

import numpy as np
import pyarrow as pa
from isal import igzip, isal_zlib

from onefold.errors import OnefoldError, about
from onefold.readers.limits import BYTES_PER_LINE, MOST_HELD, MOST_MEMBERS, check_expansion
from onefold.readers.signatures import SIGNATURE_BYTES, ZIP, expect

Opener = Callable[[], AbstractContextManager[io.BufferedReader]]

BUFFER_BYTES = 2**18
COMPRESSIONS: dict[str, tuple[str, Callable[[IO[bytes]], Any]]] = {
    ".gz": ("a gzip archive", igzip.open),
    ".bz2": ("a bzip2 archive", partial(pa.CompressedInputStream, compression="bz2")),
    ".xz": ("an xz archive", lzma.open),
    ".zst": ("a Zstandard archive", partial(pa.CompressedInputStream, compression="zstd")),
}
GZIP_ERROR: type[Exception] = isal_zlib.error  # type: ignore[assignment]  # its stub has it as an instance
LITTER = ("thumbs.db", "desktop.ini")


@contextmanager
def readable() -> Iterator[None]:
    try:
        yield
    except (EOFError, zipfile.BadZipFile, zlib.error, GZIP_ERROR, lzma.LZMAError, OSError) as error:
        if cause := getattr(error, "strerror", None):
            raise OnefoldError(f"it cannot be read: {cause}.") from None
        raise damaged() from None


def damaged() -> OnefoldError:
    return OnefoldError("the file is truncated or damaged. Export or fetch it again.")


def members(path: Path) -> list[str]:
    """The files in a zip archive, less the hidden ones. Any other file has one member, with no name."""
    if path.suffix.lower() != ".zip":
        return [""]
    with about(path.name), readable(), path.open("rb") as file, open_zip(file) as archive:
        if is_workbook(archive):
            raise OnefoldError("this is a workbook, and not a zip archive. End its name with .xlsx.")
        names = sorted(name for name in archive.namelist() if _is_shown(name))
        if not names:
            raise OnefoldError("the archive is empty. Fetch it again.")
        if len(names) > MOST_MEMBERS:
            raise OnefoldError(f"the archive holds more than {MOST_MEMBERS:,} files. Join them, or unzip it.")
        if len(set(names)) < len(names):
            raise OnefoldError("the archive holds two files of one name. Keep one.")
    return names


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return "[Content_Types].xml" in archive.namelist()


def only_member(path: Path) -> str:
    member, *others = members(path)
    if others:
        raise OnefoldError(f"{path.name} holds several files. Unzip it, and give one at a time.")
    return member


def _is_shown(member: str) -> bool:
    name = PurePath(member).name.lower()
    return bool(name) and not (member.endswith("/") or name.startswith((".", "~$")) or name in LITTER)


def open_zip(file: IO[bytes], kind: type[zipfile.ZipFile] = zipfile.ZipFile) -> zipfile.ZipFile:
    """zipfile reads no more of a member than its entry declares."""
    file.seek(0)
    expect(ZIP, file.read(SIGNATURE_BYTES))
    try:
        archive = kind(file)
    except NotImplementedError, ValueError:
        raise damaged() from None
    check_expansion(sum(entry.file_size for entry in archive.infolist()), file.seek(0, io.SEEK_END))
    return archive


def suffix_of(name: str) -> str:
    """Of what is inside, if the file is compressed."""
    path = PurePath(name.lower())
    return PurePath(path.stem).suffix if path.suffix in COMPRESSIONS else path.suffix


@contextmanager
def unpacked(path: Path, member: str = "") -> Iterator[io.BufferedReader]:
    with readable(), ExitStack() as stack:
        stream = file = stack.enter_context(path.open("rb"))
        if member:
            try:
                entry = stack.enter_context(open_zip(file)).open(member)
            except RuntimeError, ValueError:
                raise OnefoldError(
                    "it needs a password, or is compressed in an unusual way. Unzip it first."
                ) from None
            stream = _metered(stack.enter_context(entry), file)
        if compression := COMPRESSIONS.get(PurePath(member or path).suffix.lower()):
            kind, decompress = compression
            expect(kind, stream.peek(SIGNATURE_BYTES))
            stream = _metered(stack.enter_context(decompress(stream)), file)
        yield stream


def seekable(stream: io.BufferedReader) -> IO[bytes]:
    """In memory if it has to be, since a temporary file would leave personal data on disk."""
    if stream.seekable():
        return stream
    held = io.BytesIO()
    while block := stream.read(BUFFER_BYTES):
        held.write(block)
        if held.tell() > MOST_HELD:
            raise OnefoldError(f"it is over {MOST_HELD // 10**6} MB, and inside an archive. Unpack it first.")
    held.seek(0)
    return held


def _metered(stream: IO[bytes], file: IO[bytes]) -> io.BufferedReader:
    return io.BufferedReader(_Meter(stream, file), BUFFER_BYTES)


class _Meter(io.RawIOBase):
    """Sets what has come out against what has gone in, so that a bomb is refused at its start."""

    def __init__(self, stream: IO[bytes], file: IO[bytes]) -> None:
        self.stream, self.file, self.count = stream, file, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self.stream.read(min(len(buffer), BUFFER_BYTES))
        # Ten times as quick as `block.count`.
        lines = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
        self.count += len(block) + BYTES_PER_LINE * lines
        check_expansion(self.count, self.file.tell())
        buffer[: len(block)] = block
        return len(block)
