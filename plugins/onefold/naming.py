"""How people name a record: by its id, or as `source:id` among the duplicates of several sources."""

from typing import Any

from onefold.config import Config
from onefold.config.schema import SIDES


def name_of(config: Config, source: str, record_id: str) -> str:
    return f"{source}:{record_id}" if len(config.dedupe or ()) > 1 else record_id


def names_of(config: Config, pair: Any) -> tuple[str, str]:
    """Of a row of `scores` or `labels`."""
    return name_of(config, pair.left_source, pair.left_id), name_of(config, pair.right_source, pair.right_id)


def meanings(config: Config, side: str, name: str) -> list[tuple[str, str]]:
    """Each source and id that a name may stand for. Only a bare id can have several."""
    sources = config.dedupe or [config.source_names[SIDES.index(side)]]
    for source in sorted(sources, key=len, reverse=True):
        if len(sources) > 1 and name.startswith(f"{source}:"):
            return [(source, name.removeprefix(f"{source}:"))]
    return [(source, name) for source in sources]
