"""The fields of one file."""

import re
from dataclasses import dataclass, field

import polars as pl

from onefold.guessing import values
from onefold.guessing.headers import role_in_header, words_in
from onefold_ml.types import TYPES

# For a field whose name is not a type's. A name or a title comes before any other text.
TYPE_OF = {
    "name": "text", "title": "text", "description": "text", "authors": "text", "brand": "organisation",
    "town": "place", "state": "category", "country": "category", "year": "category", "price": "number",
    "code": "identifier",
}  # fmt: skip
SEVERAL_COLUMNS = {"surname": 3, "given_names": 3, "address": 3}  # any other role takes the first that has it
LEADING = {"birth_name": "surname", "address.number": "address"}
PERSONAL = {"surname", "given_names", "full_name", "birth_date"}
SPARSE, MISSHAPEN = 0.02, 0.05


@dataclass
class Guess:
    type: str
    parts: dict[str, list[str]] = field(default_factory=dict)  # the headers, under '' if they name no part
    separator: str | None = None

    @property
    def headers(self) -> list[str]:
        return [header for headers in self.parts.values() for header in headers]


@dataclass
class Columns:
    id: str | None
    last_seen: str | None
    fields: dict[str, Guess]
    spare: dict[str, Guess]  # of no known meaning, for when the fields are too few
    nir: str | None = None


def guess_columns(rows: pl.DataFrame) -> Columns:
    filled = {column.name: values.filled(column) for column in rows}
    roles = {header: _role(header, held) for header, held in filled.items()}
    for header, role in list(roles.items()):
        if len(filled[header]) < SPARSE * rows.height and role not in ("surname", "birth_name"):
            del roles[header]
    if key := _id(rows, roles):
        roles[key] = "id"
    _settle_names(roles, filled)
    _settle_dates(roles, filled)

    fields: dict[str, Guess] = {}
    for header in sorted(roles, key=lambda header: roles[header] not in LEADING):
        role = roles[header] or ""
        name, _, part = LEADING.get(role, role).partition(".")
        if (type_name := TYPE_OF.get(name, name)) not in TYPES or not _fits(filled[header], type_name, part):
            continue
        name = _name_for(header) if name == "code" else name
        headers = fields.setdefault(name, Guess(type_name)).parts.setdefault(part, [])
        if len(headers) < SEVERAL_COLUMNS.get(name, 1):
            headers.append(header)
    _drop_what_is_partial_or_twice(fields)
    spare: dict[str, Guess] = {}
    for at, header in enumerate(roles):
        if roles[header] is None and (rows.height < 2 or filled[header].n_unique() > 1):
            name = _name_for(header)
            spare[f"{name}_{at}" if name in spare else name] = _plain(header, filled[header])
    last_seen = next((header for header, role in roles.items() if role == "last_seen"), None)
    in_order = sorted(fields, key=lambda name: name in ("description", "authors"))
    numbers = next((header for header, held in filled.items() if values.are_nirs(header, held)), None)
    return Columns(key, last_seen, {name: fields[name] for name in in_order}, spare, numbers)


def _role(header: str, held: pl.Series) -> str | None:
    named, shown = role_in_header(header), values.role_in_values(held)
    if named == "title" and shown == "sex":
        return "sex"
    if named == "birth_date" and len(held) and values.share(held, r"\d") < 0.5:
        return "birth_place.town"
    if named in values.READABLE and len(held) and values.share(held, values.READABLE[named]) < values.MOST:
        return shown  # a book's genre, or "Email" over yes and no
    return named or shown


def _id(rows: pl.DataFrame, roles: dict[str, str | None]) -> str | None:
    """A header that says so, or else a first column of codes. A few rows may be there twice."""
    named = [header for header, role in roles.items() if role == "id"]
    first = rows.columns[0]
    if roles.get(first, "") in (None, "aside") and values.share(rows[first], r"^\S*\d\S*$") == 1:
        named.append(first)
    distinct = rows.unique()
    return next(
        (key for key in named if distinct[key].is_unique().all() and (distinct[key] != "").all()), None
    )


def _settle_dates(roles: dict[str, str | None], filled: dict[str, pl.Series]) -> None:
    """Three columns side by side can be one date. Among people, only a birth date identifies."""
    is_personal = bool(PERSONAL & set(roles.values()))
    has_birth = any(role and role.startswith("birth_date") for role in roles.values())
    headers = list(roles)
    for three in zip(headers, headers[1:], headers[2:], strict=False):
        if not has_birth and all(roles[header] in (None, "year") for header in three):
            parts = {values.part_of_date(filled[header]): header for header in three}
            if parts.keys() == {"year", "month", "day"}:
                date = "birth_date" if is_personal else "date"
                roles.update({header: f"{date}.{part}" for part, header in parts.items()})
                has_birth = True
    for header, role in roles.items():
        if is_personal and role == "date":
            years = filled[header].str.extract(r"((?:18|19|20)\d\d)")
            is_birth = not has_birth and values.share(years.drop_nulls(), "^1") > 0.5
            roles[header] = "birth_date" if is_birth else "aside"


def _settle_names(roles: dict[str, str | None], filled: dict[str, pl.Series]) -> None:
    """A plain "name" is what the other columns lack, or what its values look like."""
    plain = sorted(
        (header for header, role in roles.items() if role == "name"), key=lambda name: len(words_in(name))
    )
    for header in plain:
        known = {role.partition(".")[0] for role in roles.values() if role}
        if "given_names" in known:
            is_surname = "surname" not in known or words_in(header) == "nom"
            roles[header] = "surname" if is_surname else "aside"
        elif "surname" in known:
            roles[header] = "given_names"
        elif (
            header != plain[0]
            or known & {"full_name", "title"}
            or ("organisation" in known and " " in words_in(header))
        ):
            roles[header] = "aside"
        elif known & {"birth_date", "sex"}:
            roles[header] = "full_name"
        elif not known & {"price", "brand"}:
            located = "organisation" if known & {"address", "phone", "coordinates"} else "name"
            roles[header] = values.kind_of_name(filled[header]) or located


def _fits(held: pl.Series, type_name: str, part: str) -> bool:
    """As the checks of a run will have it."""
    shapes = TYPES[type_name][0].parts
    return not len(held) or values.share(held, shapes[part or next(iter(shapes))]) >= 1 - MISSHAPEN


def _drop_what_is_partial_or_twice(fields: dict[str, Guess]) -> None:
    if fields.keys() >= {"given_names", "surname"}:
        fields.pop("full_name", None)
    elif "full_name" in fields:
        fields.pop("given_names", None)
        fields.pop("surname", None)
    for name, guess in list(fields.items()):
        if "" in guess.parts:
            guess.parts = {"": guess.parts[""]}
        elif guess.type == "coordinates" and len(guess.parts) < 2:
            del fields[name]


def _plain(header: str, held: pl.Series) -> Guess:
    mark = values.separator(held)
    return Guess("set" if mark else values.plain_type(held), {"": [header]}, mark)


def _name_for(header: str) -> str:
    return re.sub("^(?![a-z])", "column_", words_in(header).replace(" ", "_"))[:30].rstrip("_")
