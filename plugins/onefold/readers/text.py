"""Bytes as text, and text in pieces of bounded size."""

import io
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path, PurePath
from typing import TextIO

import chardet

from onefold.errors import OnefoldError, about
from onefold.readers import batch
from onefold.readers.limits import LONGEST_LINE
from onefold.readers.packing import Opener, unpacked
from onefold.readers.signatures import TEXT, expect

TextOpener = Callable[[], AbstractContextManager[TextIO]]

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
SAMPLE_BYTES = 4_000_000


@contextmanager
def decoded(open_bytes: Opener, encoding: str | None = None) -> Iterator[TextIO]:
    """Every line ending is read as \\n, and a byte that cannot be decoded as one replacement character."""
    with open_bytes() as stream:
        expect(TEXT, start := stream.read(SAMPLE_BYTES))
    found = encoding or chardet.detect(start, max_bytes=SAMPLE_BYTES, include_encodings=ENCODINGS)["encoding"]
    with open_bytes() as stream:
        try:
            yield io.TextIOWrapper(stream, found or "utf-8", "replace")
        except UnicodeError:
            raise OnefoldError(f"it is not in {found}. Correct or remove `encoding:`.") from None


@contextmanager
def open_text(path: Path, member: str = "", encoding: str | None = None) -> Iterator[TextIO]:
    with about(PurePath(path.name, member)), decoded(partial(unpacked, path, member), encoding) as text:
        yield text


def chunks(text: TextIO) -> Iterator[str]:
    """Whole lines. Old programs end a file with Ctrl-Z, and files joined end to end keep their BOMs."""
    while chunk := text.read(batch.CHARACTERS_PER_BATCH):
        if begun := len(chunk) - chunk.rfind("\n") - 1:
            chunk += (rest := text.readline(LONGEST_LINE + 1 - begun))
            if begun + len(rest.removesuffix("\n")) > LONGEST_LINE:
                raise long_line()
        yield chunk.replace("\ufeff", "").rstrip("\x1a")


def long_line() -> OnefoldError:
    return OnefoldError(f"a line is over {LONGEST_LINE:,} characters long. Remove it, or check `format:`.")
