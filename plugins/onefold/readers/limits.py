"""How large an input may be. Each limit is far above real use, and is stated in docs/files.md."""

from onefold.errors import OnefoldError

LONGEST_VALUE = 1_000  # characters, unless the field's type allows more
LONGEST_CELL = 100_000  # characters, whatever the type
LONGEST_LINE = 10_000_000  # characters
MOST_COLUMNS = 16_384  # as in Excel, which can save them all, empty
MOST_RAGGED = 200_000  # rows in one batch
MOST_MEMBERS = 1_000  # of a zip archive
MOST_EXPANSION = 200  # times the packed size
FREE_EXPANSION = 32_000_000  # bytes, since a small file can be very repetitive
BYTES_PER_LINE = 16  # counted besides its own, since short lines cost more to read
MOST_HELD = 250_000_000  # bytes of what cannot be read as a stream


def check_expansion(unpacked: int, packed: int) -> None:
    if unpacked > FREE_EXPANSION + MOST_EXPANSION * packed:
        raise OnefoldError(
            f"it unpacks to more than {MOST_EXPANSION} times its size. If it is sound, give it as plain text."
        )


def check_columns(count: int) -> None:
    if count > MOST_COLUMNS:
        raise OnefoldError(f"it has more than {MOST_COLUMNS:,} columns. Export only those that are needed.")
