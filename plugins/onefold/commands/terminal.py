"""Progress and tables. Users' text is printed as it is, never as markup."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True, soft_wrap=True)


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


def print_table(headers: Iterable[str], rows: Iterable[Iterable[object]], title: str = "") -> None:
    table = Table(
        title=Text(_printable(title)),
        title_justify="left",
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        show_edge=False,
    )
    for header in headers:
        table.add_column(Text(header), overflow="fold")
    for row in rows:
        table.add_row(*(Text("" if cell is None else _printable(str(cell))) for cell in row))
    out.print(table)


def _printable(text: str) -> str:
    return "".join(mark if mark.isprintable() or mark == "\n" else " " for mark in text)
