"""Which column of a source feeds which part of which field, and what each is called in SQL.

No name that a user wrote is ever used as an identifier or put in a dbt template.
"""

import csv
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace

from onefold.config.schema import INSEE_DEATHS, NIR, SIDES, Column, Config, Source
from onefold.errors import OnefoldError
from onefold.readers import insee
from onefold.readers.delimited import DELIMITERS
from onefold.readers.text import open_text
from onefold_ml.fields import Field
from onefold_ml.types import TYPES
from onefold_ml.types.birth_date import BIRTH_DATE

# One side's `last_seen` and the other's date of death. They are read as any date is, and never weighed.
LAST_SEEN = Field("last_seen", "last_seen", replace(BIRTH_DATE, keys=("known",), counts=(), blocking=None))


@dataclass(frozen=True)
class Input:
    """One column of a source, in one role."""

    header: str
    field_name: str
    field: Field
    reading: str  # the field's slot, numbered from the second alternative on
    part: str
    label: str  # its key among a record's values in the results
    codes: dict[str, str]
    separator: str | None = None

    @property
    def is_date(self) -> bool:
        """A whole one, whose parts may come in any order."""
        return self.field.type.has_day_order and self.part == "value"


@dataclass(frozen=True)
class Side:
    """A source in its place in the link."""

    side: str
    name: str
    source: Source
    inputs: tuple[Input, ...]
    is_deduplicated: bool = False
    together: tuple[str, ...] = ()  # the names of the sources, if it stands for several

    @property
    def sources(self) -> tuple[str, ...]:
        return self.together or (self.name,)

    @property
    def stock(self) -> str:
        """The side whose work tables hold its records. Duplicates are all on the left."""
        return "left" if self.is_deduplicated else self.side

    @property
    def is_register(self) -> bool:
        return self.source.format == INSEE_DEATHS

    @property
    def headers(self) -> list[str]:
        """The columns that are loaded. The others never reach the database."""
        always = insee.COLUMNS if self.is_register else ()
        ids = [self.source.id] if self.source.id else []
        return list(dict.fromkeys([*ids, *always, *(given.header for given in self.inputs)]))

    @property
    def labelled(self) -> dict[str, str]:
        """The header behind each of a record's values in the results."""
        death = {name: name for name in insee.DEATH} if self.is_register else {}
        return {given.label: given.header for given in self.inputs} | death

    @property
    def dates(self) -> dict[str, list[str]]:
        """By reading, the headers that make up a whole date."""
        found: dict[str, list[str]] = {}
        for given in self.inputs:
            if given.is_date:
                found.setdefault(given.reading, []).append(given.header)
        return found

    def readings(self, field: Field) -> list[str]:
        return list(dict.fromkeys(given.reading for given in self.inputs if given.field.slot == field.slot))


def fields_of(config: Config) -> list[Field]:
    return [
        Field(name, name if name == compared.name else f"{compared.name}_{digest(name)}", compared)
        for name, options in config.fields.items()
        for compared in TYPES[options.type]
    ]


def sources_of(config: Config) -> list[Side]:
    """What is loaded."""
    sides = ["left"] * len(config.dedupe) if config.dedupe else SIDES
    sources = [
        Side(side, name, config.sources[name], tuple(_inputs(config, name)), bool(config.dedupe))
        for side, name in zip(sides, config.source_names, strict=True)
    ]
    for given in (given for source in sources for given in source.inputs if given.field != LAST_SEEN):
        if given.label in config.fields and given.label != given.field_name:
            raise OnefoldError(
                f"fields.{given.label}: the results give that name to a column of '{given.field_name}'. "
                "Rename one of the two fields."
            )
    return sources


def sides_of(config: Config) -> list[Side]:
    """The two ends of a pair. Among duplicates, each stands for all the sources together."""
    sources = sources_of(config)
    if not config.dedupe:
        return sources
    inputs = {(given.reading, given.label): given for source in sources for given in source.inputs}
    in_order = sorted(inputs.values(), key=lambda given: list(config.fields).index(given.field_name))
    return [
        replace(
            sources[0],
            side=side,
            name=", ".join(config.dedupe),
            inputs=tuple(in_order),
            together=(*config.dedupe,),
        )
        for side in SIDES
    ]


def stocks_of(config: Config) -> list[Side]:
    """The sides that have records of their own."""
    return sides_of(config)[: 1 if config.dedupe else 2]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def _inputs(config: Config, source_name: str) -> Iterator[Input]:
    source = config.sources[source_name]
    for field in fields_of(config):
        name = field.name
        if source.nir and name in config.from_nir(source_name):
            yield Input(source.nir, name, field, field.slot, NIR, NIR, {})
        if source.lacks(name):
            continue
        supplied = insee.SUPPLIES.get(field.type.name, {}) if source.format == INSEE_DEATHS else {}
        parts = source.columns.get(name) or {
            part: [Column(column=header)] for part, header in supplied.items()
        }
        default = next(iter(field.type.parts))
        for named_part, columns in (parts or {"": [Column()]}).items():
            part = named_part or default
            label = name if part == "value" or part == default == name else f"{name}_{part}"
            for number, column in enumerate(columns, 1):
                suffix = f"_{number}" if number > 1 else ""
                yield Input(
                    header=column.column or (name if named_part in ("", "value") else part),
                    field_name=name,
                    field=field,
                    reading=field.slot + (suffix if field.type.alternatives else ""),
                    part=part,
                    label=label + suffix,
                    codes=_codes(config, column, f"sources.{source_name}.columns.{name}.map"),
                    separator=config.fields[name].separator,
                )
    if config.sources[config.source_names[0]].last_seen:
        label = "last_seen" if source.last_seen else "death_date"
        yield Input(source.last_seen or label, label, LAST_SEEN, LAST_SEEN.slot, "value", label, {})


def _codes(config: Config, column: Column, key: str) -> dict[str, str]:
    if not isinstance(column.map, str):
        return dict(column.map or {})
    path = config.folder / column.map
    if not path.is_file():
        raise OnefoldError(
            f"{key}: there is no file {path}. Give a CSV file of codes and what they stand for."
        )
    with open_text(path) as text:
        lines = [line for line in text if line.strip()]
    delimiter = max(DELIMITERS, key=lambda mark: sum(mark in line for line in lines))
    rows = [row for row in csv.reader(lines, delimiter=delimiter) if len(row) > 1 and row[0].strip()]
    if not rows:
        raise OnefoldError(f"{key}: {path} needs two columns: a code, and what it stands for.")
    codes: dict[str, str] = {}
    for code, meaning in ((row[0].strip(), row[1].strip()) for row in rows):
        if codes.setdefault(code, meaning) != meaning:
            raise OnefoldError(f"{key}: {path} gives the code '{code}' two meanings. Keep one.")
    return codes
