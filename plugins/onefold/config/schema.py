"""What a configuration may say."""

import codecs
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from onefold.errors import near_miss, not_one_of
from onefold_ml.rivals import CARDINALITIES, DUPLICATES
from onefold_ml.stance import BALANCED, CAUTIOUS, Stance
from onefold_ml.types import TYPES

INSEE_DEATHS = "insee-deaths"
FORMATS = ("delimited", "xlsx", "parquet", "json-lines", "fixed-width", INSEE_DEATHS)
FILE_KEYS = ("encoding", "sheet", "widths", "monthly", "download")
NOTHING: tuple[object, ...] = ("", "~", "null", "Null", "NULL", [])  # in YAML whose scalars are text
SIDES = ("left", "right")
POSTGRES, SPARK = ENGINES = "postgres", "spark"
NIR = "nir"
NIR_SUPPLIES = {"sex": "value", "birth_date": "value", "birth_place": "code"}  # a part of each type


def one_of(what: str, choices: Iterable[str]) -> AfterValidator:
    def check(word: str) -> str:
        if word.lower() not in choices:
            raise ValueError(not_one_of(what, word, choices))
        return word.lower()

    return AfterValidator(check)


def _listed(value: object) -> object:
    return value if isinstance(value, list) else [value]


class Section(BaseModel, frozen=True):
    @model_validator(mode="before")
    @classmethod
    def _only_known_keys(cls, given: Any) -> Any:
        known = [key for key, field in cls.model_fields.items() if not field.exclude]
        for key, value in given.items() if isinstance(given, dict) else ():
            if key not in known and not isinstance(value, Path):  # a path is the reader's own, never YAML's
                raise ValueError(not_one_of("key", str(key), known))
        return given


class FieldOptions(Section, frozen=True):
    type: Annotated[str, one_of("type", TYPES)]
    separator: Annotated[str, Field(min_length=1)] | None = None  # between the members of a set

    @model_validator(mode="after")
    def _only_sets_are_separated(self) -> Self:
        if self.separator and self.type != "set":
            raise ValueError("separator belongs to the type set. Remove it, or write `type: set`.")
        return self


class Column(Section, frozen=True):
    column: str | None = None  # by default, the name of the part, or else of the field
    map: Any = None  # the user's codes: a table, or the path of a CSV file

    @field_validator("map")
    @classmethod
    def _table_or_path(cls, given: Any) -> Any:
        texts = [*given, *given.values()] if isinstance(given, dict) else [given]
        if given == "" or not all(isinstance(text, str) for text in texts):
            raise ValueError("write a table of codes, such as {1: M, 2: F}, or the path of a CSV file.")
        # To YAML, {1:M} is the code '1:M' with no meaning.
        if isinstance(given, dict) and any(":" in code and not given[code] for code in given):
            raise ValueError("put a space after each colon, as in {1: M, 2: F}.")
        return given


def _by_part(given: object) -> object:
    """Columns that name no part go under '', which stands for the type's default part."""
    parts = {part for field_type, *_ in TYPES.values() for part in field_type.parts}
    if given in NOTHING:
        return {}
    if not isinstance(given, dict):
        return {"": given}
    if given.keys() & parts and "map" in given:
        raise ValueError("put `map` inside the part that it translates, as in {country: {map: codes.csv}}.")
    is_column = any(near_miss(str(key), Column.model_fields) for key in given.keys() - parts)
    return {"": given} if is_column else given


Columns = Annotated[
    list[
        Annotated[
            Column, BeforeValidator(lambda given: {"column": given} if isinstance(given, str) else given)
        ]
    ],
    Field(min_length=1),
    BeforeValidator(_listed),
]


def _address_template(address: str) -> str:
    if not re.match(r"https?://[\w\[]", address) or set(re.findall("{.*?}", address)) != {
        "{year}",
        "{month}",
    }:
        raise ValueError("write an http or https address that holds {year} and {month}.")
    return address


def _variable_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", name):  # it may hold a password, so it is not quoted
        raise ValueError("write the name of an environment variable, and put the database's URL in that.")
    return name


def _widths(given: object) -> object:
    widths = list(given.values()) if isinstance(given, dict) else given
    if not (
        widths and isinstance(widths, list) and all(re.fullmatch(r"[1-9][0-9]{0,5}", str(n)) for n in widths)
    ):
        raise ValueError(
            "give each column's width, as {id: 8, surname: 30}, or as [8, 30] if the file has a header."
        )
    return given


Text = Annotated[str, Field(min_length=1)]


class Source(Section, frozen=True):
    files: Annotated[list[Text], Field(min_length=1), BeforeValidator(_listed)] = []
    table: Text | None = None
    query: Text | None = None
    connection: Annotated[str, AfterValidator(_variable_name)] | None = None  # by default, the job's database
    format: Annotated[str, one_of("format", FORMATS)] | None = None  # by default, from each file's name
    sheet: Text | None = None
    widths: Annotated[dict[str, int] | list[int] | None, BeforeValidator(_widths)] = None
    encoding: str | None = None
    id: str | None = None
    columns: dict[str, Annotated[dict[str, Columns], BeforeValidator(_by_part)]] = {}
    date_order: Annotated[str, one_of("date order", ("day_first", "month_first", "year_first"))] | None = None
    snapshot: bool = False
    last_seen: str | None = None
    nir: str | None = None  # a column of French social security numbers
    opposition: str | None = None
    monthly: bool | None = None  # whether the DAG waits for each month's file; by default, for the register
    download: Annotated[str, AfterValidator(_address_template)] | None = None

    def lacks(self, field: str) -> bool:
        return self.columns.get(field) == {}

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str) -> str:
        try:
            "".encode(name)
        except LookupError:
            raise ValueError(not_one_of("encoding", name, ("utf-8", "cp1252", "latin-1", "utf-16"))) from None
        return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if sum(map(bool, (self.files, self.table, self.query))) != 1:
            raise ValueError("write one of `files`, `table` and `query`, and only one.")
        if self.files and self.connection:
            raise ValueError("connection belongs to `table` or `query`. Remove it.")
        misplaced = [key for key in FILE_KEYS if getattr(self, key)]
        if not self.files and (misplaced or self.format not in (None, INSEE_DEATHS)):
            raise ValueError(f"{[*misplaced, 'format'][0]} belongs to `files`. Remove it.")
        if self.format and bool(self.widths) != (self.format == "fixed-width"):
            raise ValueError("`widths` and `format: fixed-width` go together.")
        return self

    @model_validator(mode="after")
    def _register_has_a_fixed_layout(self) -> Self:
        if self.format == INSEE_DEATHS and (self.id or self.columns or self.nir):
            raise ValueError(f"the format {INSEE_DEATHS} supplies the id and the columns. Remove those keys.")
        if self.opposition and self.format != INSEE_DEATHS:
            raise ValueError(f"opposition belongs to a source of the format {INSEE_DEATHS}.")
        return self


class Thresholds(Section, frozen=True):
    # Above one half, so that a record cannot have two matches.
    match: float = Field(gt=0.5, le=1)
    review: float = Field(0.1, ge=0.01, le=1)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.review > self.match:
            raise ValueError("review must not be above match.")
        return self


class Preference(Section, frozen=True):
    prefer: Annotated[list[str], Field(min_length=1), BeforeValidator(_listed)]  # sources, the best first


def _golden_rule(given: object) -> object:
    rules = ("most_common", "most_recent", "longest")
    if isinstance(given, dict):
        return Preference.model_validate(given)
    if given not in rules:
        raise ValueError(not_one_of("rule", str(given), [*rules, "{prefer: SOURCE}"]))
    return given


EVENTS = ("failure", "withdrawal")


class Notice(Section, frozen=True):
    notifier: str  # the full name of a class
    arguments: dict[str, Any] = {}
    events: Annotated[list[Annotated[str, one_of("event", EVENTS)]], BeforeValidator(_listed)] = list(EVENTS)


class Spark(Section, frozen=True):
    master: str = "local[*]"
    storage: str | None = None  # a folder or a URL that the driver and every executor can write to
    settings: dict[str, str] = {}  # Spark's own

    @field_validator("storage")
    @classmethod
    def _fit_for_a_statement(cls, storage: str | None) -> str | None:
        if storage and re.search(r"""['"`\\*?\[\]{}%#\n]""", storage):
            raise ValueError("choose a place with no quote, backslash, bracket, *, ?, % or # in its name.")
        return storage


def _stance(cautious: bool | None, link: tuple[str, str] | None, sources: dict[str, Source] | None) -> Stance:
    if cautious is None and link and sources and link[1] in sources:
        cautious = sources[link[1]].format == INSEE_DEATHS
    return CAUTIOUS if cautious else BALANCED


class Config(Section, frozen=True):
    name: str
    link: tuple[str, str] | None = None
    dedupe: Annotated[list[str], Field(min_length=1), BeforeValidator(_listed)] | None = None
    cardinality: Annotated[str, one_of("cardinality", CARDINALITIES)] = "many_to_one"
    cautious: bool | None = None  # by default, only against the register
    blocking: list[Annotated[list[str], Field(min_length=1, max_length=6), BeforeValidator(_listed)]] = []
    fields: dict[
        str,
        Annotated[
            FieldOptions, BeforeValidator(lambda given: {"type": given} if isinstance(given, str) else given)
        ],
    ]
    sources: dict[str, Source]
    thresholds: Thresholds = Field({}, validate_default=True)
    golden: dict[str, Annotated[str | Preference, BeforeValidator(_golden_rule)]] = {}
    geography: str | None = None
    engine: Annotated[str, one_of("engine", ENGINES)] = POSTGRES
    spark: Spark = Spark()
    wait_days: int = Field(20, ge=0, le=365)  # after a month's end, for its files
    notify: Annotated[list[Notice], BeforeValidator(_listed)] = []
    folder: Path = Field(Path(), exclude=True)  # of the configuration file, which paths start from

    @property
    def source_names(self) -> list[str]:
        return list(self.link or self.dedupe or ())

    @property
    def rivalry(self) -> str:
        return DUPLICATES if self.dedupe else self.cardinality

    @property
    def stance(self) -> Stance:
        return _stance(self.cautious, self.link, self.sources)

    def on(self, engine: str | None) -> Self:
        return self.model_copy(update={"engine": engine or self.engine})

    def from_nir(self, source: str) -> list[str]:
        """The fields whose blanks the source's social security numbers fill: the first of each type."""
        first = {options.type: name for name, options in reversed(self.fields.items())}
        return [first[kind] for kind in NIR_SUPPLIES if kind in first and self.sources[source].nir]

    @field_validator("thresholds", mode="before")
    @classmethod
    def _match_by_stance(cls, given: Any, known: ValidationInfo) -> Any:
        stance = _stance(*map(known.data.get, ("cautious", "link", "sources")))
        return {"match": stance.match} | given if isinstance(given, dict) else given

    @field_validator("name")
    @classmethod
    def _fit_for_a_schema(cls, name: str) -> str:
        if not re.fullmatch("[a-z](_?[a-z0-9])*", name) or len(name) > 40:
            raise ValueError(
                "use up to 40 lower-case letters, digits and single underscores, starting with a letter."
            )
        if name in ("public", "information_schema", "pg") or name.startswith("pg_"):
            raise ValueError(f"'{name}' belongs to Postgres. Choose another name.")
        return name

    @model_validator(mode="after")
    def _golden_rules_apply(self) -> Self:
        if self.golden and self.link:
            raise ValueError("golden belongs to `dedupe`. Remove it.")
        for name, rule in self.golden.items():
            if name not in self.fields:
                raise ValueError(f"golden: {not_one_of('field', name, self.fields)}")
            for source in rule.prefer if isinstance(rule, Preference) else ():
                if source not in self.source_names:
                    raise ValueError(f"golden.{name}: {not_one_of('source', source, self.source_names)}")
        return self

    @model_validator(mode="after")
    def _names_refer_to_something(self) -> Self:
        if bool(self.link) == bool(self.dedupe):
            raise ValueError(
                "write either `link: [left, right]` or `dedupe: [sources]`, and only one of them."
            )
        key, names = "link" if self.link else "dedupe", self.source_names
        if len(set(names)) < len(names):
            raise ValueError(f"{key}: name {'two ' if self.link else ''}different sources.")
        for name in names:
            if name not in self.sources:
                raise ValueError(f"{key}: {not_one_of('source', name, self.sources)}")
        if not {options.type for options in self.fields.values()} - {"sex"}:
            raise ValueError("fields: name at least one field that identifies a record, such as a surname.")
        for name in (name for rule in self.blocking for name in rule if name not in self.fields):
            raise ValueError(f"blocking: {not_one_of('field', name, self.fields)}")
        left, right = self.sources[names[0]], self.sources[names[-1]]
        if self.dedupe and "cardinality" in self.model_fields_set:
            raise ValueError("cardinality belongs to `link`. Remove it.")
        if self.dedupe and any(
            self.sources[name].format == INSEE_DEATHS or self.sources[name].last_seen for name in names
        ):
            raise ValueError(f"dedupe: the format {INSEE_DEATHS} and last_seen belong to `link`.")
        if left.format == INSEE_DEATHS:
            raise ValueError("link: put the register second, so that a client has one death at most.")
        if right.last_seen or (
            left.last_seen and (right.format != INSEE_DEATHS or "last_seen" in self.fields)
        ):
            raise ValueError(
                "last_seen is set against the date of death. It belongs to the left source, with the format "
                f"{INSEE_DEATHS} on the right, and no field of the same name."
            )
        for name, source in self.sources.items():
            for field, parts in source.columns.items():
                if field not in self.fields:
                    raise ValueError(f"sources.{name}.columns: {not_one_of('field', field, self.fields)}")
                known = TYPES[self.fields[field].type][0].parts
                for part in parts.keys() - {"", *known}:
                    choices = [*known, *Column.model_fields]
                    raise ValueError(f"sources.{name}.columns.{field}: {not_one_of('key', part, choices)}")
        return self

    @model_validator(mode="after")
    def _blanks_leave_something_to_compare(self) -> Self:
        for name in self.source_names:
            source, supplied = self.sources[name], self.from_nir(name)
            if source.nir and (name != (self.link or [None])[0] or not supplied or NIR in self.fields):
                raise ValueError(
                    f"sources.{name}.nir: it belongs to the left source of a link, with a field of the type "
                    f"{' or '.join(NIR_SUPPLIES)}, and none named nir. To compare the numbers, give them the "
                    "type identifier."
                )
            blank = [field for field in self.fields if source.lacks(field) and field not in supplied]
            if blank and self.link:
                raise ValueError(
                    f"sources.{name}.columns.{blank[0]}: a link needs each field on both sides. "
                    "Name its column, or remove the field."
                )
            if len(blank) == len(self.fields):
                raise ValueError(f"sources.{name}.columns: every field is blank. Name a column.")
        for field in self.fields:
            if self.dedupe and all(self.sources[name].lacks(field) for name in self.source_names):
                raise ValueError(f"fields.{field}: no source has it. Name its column, or remove the field.")
        return self
