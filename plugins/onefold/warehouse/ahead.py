"""Keep Python and Postgres at work at the same time."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor


def read_ahead[T](batches: Iterable[T]) -> Iterator[T]:
    """The next is read while this one is used."""
    remaining = iter(batches)
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, remaining, None)
        while (batch := coming.result()) is not None:
            coming = reader.submit(next, remaining, None)
            yield batch
