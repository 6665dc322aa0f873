"""The configurations that get a DAG, and what is wrong with the others."""

import os
from collections.abc import Iterable
from pathlib import Path

from onefold.config import Config, read_config
from onefold.errors import OnefoldError
from onefold.orchestration.notifying import notifier_of


def configured_paths() -> list[Path]:
    return [Path(entry) for entry in os.environ.get("ONEFOLD_CONFIGS", "").split(os.pathsep) if entry]


def read_all(paths: Iterable[Path]) -> tuple[dict[Path, Config], dict[Path, str]]:
    configs, mistakes, owners = {}, {}, dict[str, Path]()
    for path in paths:
        try:
            config = read_config(path)
            for notice in config.notify:
                notifier_of(notice)  # now, rather than on the day when it has a failure to report
            if (owner := owners.setdefault(config.name, path)) != path:
                raise OnefoldError(f"{path} and {owner} are both named '{config.name}'. Rename one.")
            configs[path] = config
        except OnefoldError as error:
            mistakes[path] = str(error) if str(path) in str(error) else f"{path}: {error}"
    return configs, mistakes
