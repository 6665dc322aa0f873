"""What dbt gives the models, so that sqlfluff can render them without a database."""

from pathlib import Path
from types import SimpleNamespace

from jinja2 import Template

from onefold.config import Config
from onefold.config.layout import fields_of
from onefold.warehouse.dbt import variables
from onefold_ml.blocking import Plan
from onefold_ml.signatures import signatures
from onefold_ml.types import TYPES

_config = Config.model_validate(
    {
        "name": "lint",
        "link": ["clients", "deaths"],
        "fields": {name: name for name in TYPES},
        "sources": {"clients": {"files": "clients.csv"}, "deaths": {"files": "deaths.csv"}},
    }
)
_dialect = Template((Path(__file__).parents[1] / "macros" / "dialect.sql").read_text()).module

var = variables(
    _config,
    Plan(rules=signatures(fields_of(_config))[:3], drops_hopeless=True, neighbours=1, signs_words=True),
).__getitem__
execute, flags = True, SimpleNamespace(FULL_REFRESH=False)
invocation_id = schema = "lint"
adapter = SimpleNamespace(dispatch=lambda name, _package: getattr(_dialect, f"postgres__{name}"))
