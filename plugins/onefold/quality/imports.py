"""Spare a library some of its imports, unless they have already been made."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any


def hidden(module: str) -> AbstractContextManager[None]:
    """For an optional import, which then fails."""
    return _replaced(module, None)


def deferred(module: str) -> AbstractContextManager[None]:
    """Until the library uses it, which must be after the block."""
    return _replaced(module, _Deferred(module))


class _Deferred(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(import_module(self.__name__), name)


@contextmanager
def _replaced(module: str, stand_in: ModuleType | None) -> Iterator[None]:
    modules: dict[str, Any] = sys.modules
    modules.setdefault(module, stand_in)
    try:
        yield
    finally:
        if modules[module] is stand_in:
            del modules[module]
