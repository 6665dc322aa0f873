"""Bytes as text, and text in pieces of bounded size."""

import codecs
import io
import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path, PurePath
from typing import TextIO

from onefold.errors import OnefoldError, about
from onefold.readers import batch
from onefold.readers.limits import LONGEST_LINE
from onefold.readers.packing import Opener, unpacked
from onefold.readers.signatures import SIGNATURE_BYTES, TEXT, expect

TextOpener = Callable[[], AbstractContextManager[TextIO]]

WINDOWS_1252 = bytes(range(256)).decode("cp1252", "replace")


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """One character for one byte, so that no column of fixed width moves."""
    assert isinstance(error, UnicodeDecodeError)
    if error.encoding != "utf-8":
        return "\ufffd", error.end
    return WINDOWS_1252[error.object[error.start]], error.start + 1


codecs.register_error("onefold-windows-1252", _as_windows_1252)


@contextmanager
def decoded(open_bytes: Opener, encoding: str | None = None) -> Iterator[TextIO]:
    """UTF-8 or UTF-16, where a byte that is not UTF-8 is Windows-1252. Every line ending is read as \\n."""
    with open_bytes() as stream:
        expect(TEXT, start := stream.peek(SIGNATURE_BYTES))
        errors = "replace" if encoding else "onefold-windows-1252"
        try:
            yield io.TextIOWrapper(stream, encoding or json.detect_encoding(start), errors)
        except UnicodeError:
            raise OnefoldError(f"it is not in {encoding}. Correct or remove `encoding:`.") from None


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
