"""Progress and tables. Users' text is printed as it is, never as markup."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    from onefold.review.sides import Piece, Row


class _Remarks(Console):
    def on_broken_pipe(self) -> None:
        """Rich would exit, and in one of dbt's threads that leaves the others waiting for ever."""
        self.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())


out = Console(markup=False, highlight=False, emoji=False)
err = _Remarks(markup=False, highlight=False, emoji=False, stderr=True, soft_wrap=True)


class _Progress(logging.Handler):
    def __init__(self, show: Callable[[Text], None]) -> None:
        super().__init__()
        self.show = show

    def emit(self, record: logging.LogRecord) -> None:
        (err.print if record.levelno > logging.INFO else self.show)(Text(record.getMessage()))


@contextmanager
def progress() -> Iterator[None]:
    """One line that changes on a terminal; elsewhere, a line for each step."""
    log = logging.getLogger("onefold")
    with ExitStack() as stack:
        handler = _Progress(
            stack.enter_context(err.status("starting")).update if err.is_terminal else err.print
        )
        log.setLevel(logging.INFO)
        log.propagate = False
        log.addHandler(handler)
        stack.callback(log.removeHandler, handler)
        yield


def print_line(text: str = "") -> None:
    out.print(_printable(text))


def print_table(headers: Iterable[str], rows: Iterable[Iterable[object]], title: str = "") -> None:
    table = Table(
        title=Text(_printable(title)),
        title_justify="left",
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        show_edge=False,
    )
    for header in headers:
        table.add_column(Text(_printable(header)), overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    out.print(table)


def _cell(value: object) -> Text:
    return value if isinstance(value, Text) else Text("" if value is None else _printable(str(value)))


def print_sides(headers: tuple[str, str], rows: Iterable[Row], *, with_weights: bool = True) -> None:
    """Two records, with what differs marked."""

    def marked(pieces: list[Piece]) -> Text:
        return Text.assemble(
            *((_printable(text), "bold reverse red" if differs else "") for text, differs in pieces)
        )

    shown = 5 if with_weights else 3
    cells = [
        [
            row.name,
            marked(row.left),
            marked(row.right),
            row.agreement,
            None if row.weight is None else f"{row.weight:+.1f}",
        ]
        for row in rows
    ]
    print_table(["", *headers, "agreement", "bits"][:shown], [row[:shown] for row in cells])


def _printable(text: str) -> str:
    return "".join(mark if mark.isprintable() or mark == "\n" else " " for mark in text)
