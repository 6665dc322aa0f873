"""The identities to look for: a row each, under the labels of the left source's values."""

from collections.abc import Iterator, Sequence

import polars as pl

from onefold.config.layout import Side
from onefold.config.schema import NIR
from onefold.errors import OnefoldError, not_one_of
from onefold.readers.table import Header, Table, folded

MOST_IDENTITIES = 100_000
MOST_CHARACTERS = 100_000_000  # in the columns that are read
ID = "id"
TOO_MANY = (
    f"A search takes at most {MOST_IDENTITIES:,} identities. Split them, or link them with `onefold run`."
)


def labels_of(side: Side) -> list[str]:
    return list(dict.fromkeys(given.label for given in side.inputs))


def names_of(side: Side) -> dict[str, str]:
    """The label behind each name for a value. A field's own name stands for its default part."""
    own = (given for given in side.inputs if given.part != NIR)
    by_default = sorted(own, key=lambda given: list(given.field.type.parts).index(given.part))
    names = {label: label for label in labels_of(side)}
    for given in by_default:
        names.setdefault(given.field_name, given.label)
    return names


def cleaned(side: Side, identities: pl.DataFrame) -> list[dict[str, str]]:
    """As the load would store them, less the blanks. A column `id` is the caller's own, and is left out."""
    labels = labels_of(side)
    if identities.height > MOST_IDENTITIES:
        raise OnefoldError(TOO_MANY)
    for column in identities.columns:
        if column not in (*labels, ID):
            raise OnefoldError(f"search: {not_one_of('field', column, labels)}")
    rows = [
        {name: value.replace("\0", "").strip() for name, value in row.items() if value and name in labels}
        for row in identities.to_dicts()
    ]
    longest = {given.label: given.field.type.longest for given in side.inputs}
    for number, row in enumerate(rows, 1):
        if passed := [longest[name] for name, value in row.items() if len(value) > longest[name]]:
            raise OnefoldError(f"Identity {number} has a value of more than {passed[0]:,} characters.")
    return rows


def read(side: Side, sources: Sequence[Side], table: Table) -> pl.DataFrame:
    """A column for each value that the header names, after `id` if the file has one."""
    try:
        readings = (
            found for row in table.headers() for one in sources for found in _readings(side, one, row)
        )
        headers = max(readings, key=lambda found: len(found.keys() - {ID}), default={})
        if not headers.keys() - {ID}:
            raise OnefoldError(
                f"no header names a field. Head the columns as in the files of {side.name}, "
                f"or with some of: {', '.join(labels_of(side))}."
            )
        parts, count, size = [], 0, 0
        for batch in table.read(list(dict.fromkeys(headers.values()))):
            if faults := [f"line {line}: {reason}" for line, reason, _ in batch.rejects.rows()]:
                more = f"; and {len(faults) - 5:,} more" if len(faults) > 5 else ""
                raise OnefoldError(f"{'; '.join(faults[:5])}{more}. Correct or remove those lines.")
            if (count := count + batch.rows.height) > MOST_IDENTITIES:
                raise OnefoldError(TOO_MANY)
            if (
                size := size + sum(int(column.str.len_chars().sum()) for column in batch.rows)
            ) > MOST_CHARACTERS:
                raise OnefoldError(f"a file to search has at most {MOST_CHARACTERS:,} characters. Split it.")
            parts.append(pl.DataFrame({label: batch.rows[header] for label, header in headers.items()}))
    except OnefoldError as error:
        raise OnefoldError(f"Nothing was searched: {error}") from None
    return pl.concat(parts)


def _readings(side: Side, source: Side, row: Header) -> Iterator[dict[str, str]]:
    """The header of each label, in each way to read a row that may be the header."""
    ids = [(name, ID) for name in (source.source.id, ID) if name and ID not in labels_of(side)]
    own, ours = [(given.header, given.label) for given in source.inputs], list(names_of(side).items())
    for first, then in ((own, ours), (ours, own)):
        found: dict[str, str] = {}
        for names in (ids, first, then):
            taken = set(map(folded, found.values()))
            for name, label in names:
                if row.positions(name) and folded(name) not in taken:
                    found.setdefault(label, name)
        yield found
