"""Keep Python and Postgres at work at the same time."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor


def read_ahead[T](batches: Iterable[T], count: int = 1) -> Iterator[T]:
    """So many are read while this one is used."""
    remaining, reader = iter(batches), ThreadPoolExecutor(1)
    try:
        coming = deque(reader.submit(next, remaining, None) for _ in range(count))
        while (batch := coming.popleft().result()) is not None:
            coming.append(reader.submit(next, remaining, None))
            yield batch
    finally:
        reader.shutdown(cancel_futures=True)
