"""Work that a second process can do, so that Great Expectations and MLflow start while the first one works.

Functions are given by name, which spares the first process their imports. Where there is no second process,
as in an Airflow task, they are called in place.
"""

import multiprocessing
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from multiprocessing.connection import Connection, Pipe
from pkgutil import resolve_name
from traceback import format_exc
from typing import Any

from onefold.errors import OnefoldError, TransientError
from onefold.machine import python_module

_second: ContextVar[Connection | None] = ContextVar("second", default=None)


@contextmanager
def second_process() -> Iterator[None]:
    """If this process is killed, the pipe closes, and the second one ends too."""
    ours, theirs = Pipe()
    command = python_module(__name__, str(theirs.fileno()))
    with ours, subprocess.Popen(command, pass_fds=[theirs.fileno()], process_group=0) as process:
        theirs.close()
        token = _second.set(ours)
        try:
            yield
        finally:
            _second.reset(token)
            process.kill()  # nothing that it may still be preparing is needed


def call(function: str, *arguments: object) -> Any:
    if not (pipe := _second.get()):
        return resolve_name(function)(*arguments)
    try:
        pipe.send((function, arguments))
        result, error = pipe.recv()
    except EOFError, ConnectionError:
        raise TransientError("The process that checks and tracks was killed. Run again.") from None
    if error:
        raise error
    return result


def prepare(name: str) -> None:
    """Have the second process, if there is one, import a module or call a function. A failure can wait."""
    if pipe := _second.get():
        with suppress(ConnectionError):
            pipe.send((name, None))


def _serve(pipe: Connection) -> None:
    while True:
        name, arguments = pipe.recv()
        if arguments is None:
            with suppress(Exception):
                if callable(found := resolve_name(name)):
                    found()
            continue
        try:
            pipe.send((resolve_name(name)(*arguments), None))
        except (OnefoldError, OSError) as error:
            pipe.send((None, error))
        except Exception:
            pipe.send((None, RuntimeError(format_exc())))


if __name__ == "__main__":
    # Nothing is forked. Under any other method, a library's lock is reported as leaked once this is killed.
    multiprocessing.set_start_method("fork")
    with suppress(EOFError, ConnectionError):
        _serve(Connection(int(sys.argv[1])))
