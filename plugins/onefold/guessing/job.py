"""One file is a deduplication. Two are a link, on the fields that both have."""

import io
import re
from pathlib import Path

import polars as pl
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from onefold.config.schema import INSEE_DEATHS, NIR_SUPPLIES, SIDES
from onefold.errors import OnefoldError
from onefold.guessing.columns import Columns, Guess, guess_columns
from onefold.guessing.headers import words_in
from onefold.guessing.sample import is_register, sample
from onefold.readers import insee
from onefold.readers.date_style import DateStyle
from onefold.readers.delimited import LONGEST_HEADER

ENOUGH_FIELDS = 3
# What a field may be, once the other file says so.
STANDS_FOR = {
    "birth_place": ("town",),
    "birth_date": ("date",),
    "full_name": ("name", "organisation"),
    "organisation": ("name",),
    "title": ("name",),
}


def guess_configuration(paths: list[Path]) -> str:
    registers = [path for path in paths if is_register(path)]
    if len(registers) == len(paths):
        raise OnefoldError(f"{paths[0].name} is INSEE's death register. Give a file of clients beside it.")
    paths = sorted(paths, key=registers.__contains__)
    samples = [sample(path) for path in paths if path not in registers]
    files = [guess_columns(rows) for rows, _ in samples]
    if registers:
        if files[0].nir:
            files[0].fields |= {name: Guess(name) for name in NIR_SUPPLIES if name not in files[0].fields}
        files.append(Columns(None, None, {name: Guess(name) for name in insee.SUPPLIES}, {}))
    if not (fields := _shared_fields(files)).keys() - {"sex"}:
        raise OnefoldError(
            "Found no column to compare" + " that both files have" * (len(files) - 1) + ". "
            "Give the columns plain headers, such as surname or address, or write the configuration by hand."
        )

    names = [_name(path) for path in paths]
    names = names if len(set(names)) == len(names) else list(SIDES)
    if registers:
        names = [names[0].replace("deaths", "clients"), "deaths"]
    text = "# Guessed from the files. Check it with `onefold preview`.\n" + _yaml(
        {
            "name": f"{names[0]}_{names[1] if names[1:] else 'duplicates'}",
            "link" if names[1:] else "dedupe": _inline(names),
            "fields": {name: _type(guess) for name, guess in fields.items()},
        }
    )
    text += "sources:\n"
    for name, path, columns, (rows, repeated) in zip(names, paths, files, samples, strict=False):
        last_seen, nir = (columns.last_seen, columns.nir) if registers else (None, None)
        source = {
            "files": path.as_posix(),
            "id": columns.id,
            "last_seen": last_seen,
            "nir": nir,
            "columns": {field: _columns(columns.fields[field]) for field in fields},
        }
        text += _yaml({name: {key: value for key, value in source.items() if value}}, indent="  ")
        text += _date_orders(rows, [columns.fields[field] for field in fields], last_seen)
        used = {
            columns.id,
            last_seen,
            nir,
            *(header for field in fields for header in columns.fields[field].headers),
        }
        if left_out := [header for header in (*rows.columns, *repeated) if header not in used]:
            text += "".join(f"    # Left out: {header!r}\n" for header in left_out)
    for path in registers:
        text += _yaml({"deaths": {"files": path.as_posix(), "format": INSEE_DEATHS}}, indent="  ")
        text += "    # For every month's file, write a pattern such as deces-*.\n"
    return text


def _date_orders(rows: pl.DataFrame, fields: list[Guess], last_seen: str | None) -> str:
    """Only the user can say, so a run stops until they do."""
    dates = [header for guess in fields if guess.type.endswith("date") for header in guess.parts.get("", ())]
    for header in filter(None, [*dates, last_seen]):
        (style := DateStyle()).add(rows[header])
        if not style.order(None):
            return (
                f"    # The dates in {header!r} {style.doubt()}. Before a run, uncomment one of:\n"
                "    # date_order: day_first\n    # date_order: month_first\n"
            )
    return ""


def _shared_fields(files: list[Columns]) -> dict[str, Guess]:
    for one, other in zip(files, reversed(files), strict=True):
        _follow(one.fields, other.fields)
    first, last = files[0], files[-1]
    shared = {name: guess for name, guess in first.fields.items() if name in last.fields}
    if "description" in shared:  # the first text is taken as the name
        shared["description"] = shared.pop("description")
    is_short = len(shared) < ENOUGH_FIELDS
    for name, guess in first.spare.items():
        if name in last.spare and name not in shared and (is_short or guess.separator):
            shared[name] = first.fields[name] = guess
            last.fields[name] = last.spare[name]
    return shared


def _follow(own: dict[str, Guess], other: dict[str, Guess]) -> None:
    """Take the other file's reading of a column, where it knows more."""
    if "full_name" in other and own.keys() >= {"given_names", "surname"}:
        headers = [*own.pop("given_names").headers, own.pop("surname").headers[0]]
        own["full_name"] = Guess("full_name", {"": headers})
    for name in [name for name in STANDS_FOR if name in other and name not in own]:
        if vague := next((vague for vague in STANDS_FOR[name] if vague in own and vague not in other), None):
            own[name] = Guess(other[name].type, own.pop(vague).parts)
            if name == "birth_place" and "country" in own and "country" not in other:
                own[name].parts = {"town": own[name].headers, "country": own.pop("country").headers}


def _name(path: Path) -> str:
    """Fit to be half of a schema's name."""
    words = words_in(path.name.partition(".")[0]).replace(" ", "_")
    return re.sub("^(?:[^a-z]+|pg(?:_|$))+", "", words)[:19].rstrip("_") or "records"


def _type(guess: Guess) -> object:
    return _inline({"type": guess.type, "separator": guess.separator}) if guess.separator else guess.type


def _columns(guess: Guess) -> object:
    parts = {part: _inline(headers) if headers[1:] else headers[0] for part, headers in guess.parts.items()}
    return parts.get("", parts or None)


def _inline(value: list[str] | dict[str, str]) -> object:
    held = CommentedSeq(value) if isinstance(value, list) else CommentedMap(value)
    held.fa.set_flow_style()
    return held


def _yaml(value: object, indent: str = "") -> str:
    writer, text = YAML(), io.StringIO()
    writer.width = LONGEST_HEADER
    writer.dump(value, text)
    return "".join(indent + line + "\n" for line in text.getvalue().split("\n")[:-1])
