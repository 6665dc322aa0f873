"""Failures that a user can put right. Each message names the cause and the remedy, and no personal data."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class OnefoldError(Exception):
    pass


class CheckFailedError(OnefoldError):
    """The data failed a quality check."""


class BusyError(OnefoldError):
    """Another run holds the lease."""


class TransientError(OnefoldError):
    """The database could not be reached, or gave up on a statement. Trying again may work."""


def needs_postgres(what: str) -> OnefoldError:
    return OnefoldError(f"{what} needs the Postgres engine, and this job runs on Spark.")


@contextmanager
def about(subject: object) -> Iterator[None]:
    """Put the name of a file, or of a key, before any message."""
    try:
        yield
    except OnefoldError as error:
        error.args = (f"{subject}: {error}",)
        raise


def near_miss(word: str, choices: Iterable[str]) -> str:
    """A sentence that suggests the closest choice, or nothing."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    close = get_close_matches(word.lower(), by_lower_case, n=1)
    return f" Did you mean '{by_lower_case[close[0]]}'?" if close else ""


def not_one_of(what: str, word: str, choices: Iterable[str]) -> str:
    listed = list(choices)
    return f"unknown {what} '{word}'.{near_miss(word, listed) or ' Choose from: ' + ', '.join(listed) + '.'}"
