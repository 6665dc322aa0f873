"""Read a configuration file, and word its mistakes."""

import re
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.constructor import DuplicateKeyError
from ruamel.yaml.error import YAMLError

from onefold.config.schema import Config
from onefold.errors import OnefoldError, about
from onefold.readers.text import decoded

# By pydantic's type of error, whose own words are Python's.
WORDING = {
    "missing": "this key is required.",
    "model_type": "write keys and their values here.",
    "dict_type": "write keys and their values here.",
    "string_type": "write a single value here.",
    "string_too_short": "this cannot be empty.",
    "too_short": "this cannot be empty.",
    "too_long": "write {max_length} at most.",
    "list_type": "write a list here, in brackets.",
    "bool_type": "write true or false.",
    "bool_parsing": "write true or false.",
    "float_parsing": "write a number, such as 0.9.",
    "float_type": "write a number, such as 0.9.",
    "greater_than": "write a number above {gt:g}.",
    "greater_than_equal": "write a number of at least {ge:g}.",
    "less_than_equal": "write a number of at most {le:g}.",
}


def read_config(path: Path) -> Config:
    try:
        # Every scalar stays text, or the code 01 would become 1 and Norway's NO would become false.
        given = YAML(typ="base").load(_text(path)) if path.stat().st_size else None
    except OSError as error:
        raise OnefoldError(f"Cannot read the configuration {path}: {error.strerror}.") from None
    except DuplicateKeyError as error:
        key = str(error.problem).partition(" with value")[0].removeprefix("found ")
        raise OnefoldError(f"{path}, line {error.problem_mark.line + 1}: {key}. Keep one.") from None
    except YAMLError as error:
        said = str(error).replace('in "<unicode string>", ', "")
        hint = "\nIndent with spaces, and not tabs." if "'\\t'" in said else ""
        raise OnefoldError(f"{path} is not valid YAML: {said}{hint}") from None
    if not isinstance(given, dict):
        raise OnefoldError(
            f"{path} is not a configuration: it needs the keys name, link or dedupe, fields and sources."
        )
    try:
        return Config.model_validate({"folder": path.absolute().parent, **given})
    except ValidationError as error:
        raise OnefoldError("\n".join(f"{path}: {_worded(mistake)}" for mistake in error.errors())) from None


def _text(path: Path) -> str:
    """Pasted from a web page, it has no-break spaces where YAML needs plain ones."""
    with about(path), decoded(lambda: path.open("rb")) as text:
        return re.sub("(?m)(?:^|(?<=[:,-]))[ \xa0]+", lambda gap: " " * len(gap[0]), text.read())


def _worded(mistake: ErrorDetails) -> str:
    key = ".".join(step for step in mistake["loc"] if isinstance(step, str) and step)
    message = mistake["msg"].removeprefix("Value error, ")
    if key == "link":
        message = "give two sources, as [left, right]."
    elif mistake["type"] in WORDING:
        message = WORDING[mistake["type"]].format_map(mistake.get("ctx", {}))
    return f"{key}: {message}" if key else message
