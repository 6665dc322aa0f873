"""Model versions: the parameters that were fitted, and a copy of what was counted in the data with them."""

from dataclasses import astuple, dataclass, fields
from functools import cached_property, partial

from onefold.warehouse.database import Database
from onefold_ml.blocking import Plan
from onefold_ml.model import Model

# The models with the tag `counted`.
COUNTED_BY_DBT = (
    "value_frequencies", "common_signatures", "crowds", "word_counts", "signature_counts", "learnt_towns",
)  # fmt: skip
COUNTED = (*COUNTED_BY_DBT, "gram_counts", "blocking_plan")
IN_USE, WAITING = "in use", "awaits approval"


@dataclass(frozen=True)
class Version:
    version: int
    status: str
    reading: str  # the configuration that it was fitted under
    fingerprint: str
    records: list[int]  # on each side, when it was fitted or last chosen
    sampled: list[float]  # the share of them that was counted
    base: int  # the label-free version whose counts it uses: itself, unless it has a forest
    parameters: str

    @cached_property
    def model(self) -> Model:
        return Model.model_validate_json(self.parameters)


COLUMNS = ", ".join(field.name for field in fields(Version))


def versions(database: Database) -> dict[int, Version]:
    rows = database.execute(f"select {COLUMNS} from {{store}}.models")
    return {row.version: Version(*row) for row in rows}


def keep(database: Database, new: Version) -> None:
    with database.transaction():
        database.execute(f"insert into {{store}}.models ({COLUMNS}) values {{row}}", row=astuple(new))
        # A job with no birthplace learns no towns.
        for name in filter(partial(database.has, "work"), COUNTED if new.base == new.version else ()):
            database.execute(f"create table {{store}}.model_{new.version}_{name} as table {{work}}.{name}")


def restore(database: Database, version: int) -> None:
    base = versions(database)[version].base
    for name in COUNTED:
        if database.has("store", kept := f"model_{base}_{name}"):
            database.execute(
                f"create unlogged table {{work}}.{name} as table {{store}}.{kept}; analyze {{work}}.{name}"
            )


def plan_of(database: Database, version: Version) -> Plan | None:
    """None if its blocking is the types' own."""
    if not database.has("store", kept := f"model_{version.base}_blocking_plan"):
        return None
    return Plan.model_validate_json(database.value(f"select plan from {{store}}.{kept}"))


def set_records(database: Database, version: int, records: list[int]) -> None:
    """A model that a person chooses is good for the data as it stands, however that has grown."""
    update = "update {store}.models set records = {records} where version = {version}"
    database.execute(update, records=records, version=version)


def set_status(database: Database, version: int, status: str) -> None:
    """One version at most is in use, and one awaits approval, until another comes into use."""
    database.execute(
        "update {store}.models set status = case when version = {version} then {status} else 'unused' end"
        " where version = {version} or status in ({status}, {waiting})",
        version=version, status=status, waiting=WAITING,
    )  # fmt: skip
