"""Read a configuration file, and word its mistakes."""

from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML, YAMLError

from onefold.config.schema import Config
from onefold.errors import OnefoldError


def read_config(path: Path) -> Config:
    try:
        # Every scalar stays text, or the code 01 would become 1 and Norway's NO would become false.
        given = YAML(typ="base").load(path)
    except OSError as error:
        raise OnefoldError(f"Cannot read the configuration {path}: {error.strerror}.") from None
    except YAMLError as error:
        raise OnefoldError(f"{path} is not valid YAML in UTF-8: {error}") from None
    if not isinstance(given, dict):
        raise OnefoldError(
            f"{path} is not a configuration: it needs the keys name, link, fields and sources."
        )
    try:
        return Config.model_validate({**given, "folder": path.absolute().parent})
    except ValidationError as error:
        raise OnefoldError("\n".join(f"{path}: {_worded(mistake)}" for mistake in error.errors())) from None


def _worded(mistake: ErrorDetails) -> str:
    key = ".".join(step for step in mistake["loc"] if isinstance(step, str) and step)
    message = mistake["msg"].removeprefix("Value error, ")
    if mistake["type"] == "missing":
        message = "this key is required." if isinstance(mistake["loc"][-1], str) else "give two sources."
    elif mistake["type"] in ("model_type", "dict_type"):
        message = "write keys and their values here."
    elif mistake["type"] == "tuple_type":
        message = "give two sources, as [left, right]."
    return f"{key}: {message}" if key else message
