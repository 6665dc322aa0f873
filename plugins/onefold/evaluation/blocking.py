"""Blocking's own conditions, from dbt's macros, to ask again after a run which rule proposes a pair."""

from dataclasses import asdict, dataclass
from typing import Any

from jinja2 import Template

from onefold.config import Config
from onefold.config.layout import fields_of
from onefold.machine import bundled
from onefold.warehouse.blocking import plan_in_use
from onefold.warehouse.database import Database
from onefold_ml.signatures import Signature
from onefold_ml.types import TYPES


@dataclass(frozen=True)
class Rule:
    """Its conditions are SQL on the keys `l` and `r`."""

    name: str  # in the user's field names
    is_swap: bool
    agrees: str
    is_dropped: str  # as too common


def rules_of(database: Database, config: Config) -> list[Rule]:
    fields, plan = fields_of(config), plan_in_use(database, config)
    # Without dbt itself, which takes seconds to start and would disturb a run's files.
    offers = [
        {"slot": field.slot, "type": field.type.model, "blocking": field.type.blocking} for field in fields
    ]
    macros: Any = Template((bundled("dbt_project") / "macros/fields.sql").read_text("utf-8")).make_module({
        "var": {"fields": offers, "drops_hopeless": plan.drops_hopeless, "screened": plan.screen}.get,
        "ref": lambda model: f"{database.schemas['work']}.{model}",
    })  # fmt: skip
    return [
        Rule(
            _named(config, rule) or "every pair, since there are so few",
            rule.left != rule.right,
            f"({macros.shares_signature(asdict(rule))} and {macros.is_hopeful(asdict(rule))})",
            macros.is_common(asdict(rule), number),
        )
        for number, rule in enumerate(plan.rules, 1)
    ]


def proposes_by_words(database: Database, config: Config) -> bool:
    return plan_in_use(database, config).reads_words


def _named(config: Config, rule: Signature) -> str:
    words = {}
    for field in fields_of(config):
        name = field.name + f" ({field.type.name.replace('_', ' ')})" * (
            len(TYPES[config.fields[field.name].type]) > 1
        )
        parts = field.type.blocking.parts if field.type.blocking else ()
        for key in field.type.keys:
            words[f"{field.slot}__{key}"] = f"{name} ({key.replace('_', ' and ')})" if key in parts else name
    return " + ".join(dict.fromkeys(
        words[left] if left == right else f"{words[right]} typed as {words[left]}"
        for left, right in zip(rule.left, rule.right, strict=True)
    ))  # fmt: skip
