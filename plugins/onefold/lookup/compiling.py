"""Have dbt compile the look-up's SQL. In a process of its own, since dbt changes the environment."""

import json
import pickle
import sys
import tempfile
from typing import Any

from onefold.config import Config
from onefold.config.layout import sides_of
from onefold.engine import Engine
from onefold.machine import state_folder
from onefold.warehouse import dbt
from onefold.warehouse.blocking import plan_in_use
from onefold.warehouse.database import Database

FIXED = {"reference", "counted"}  # the tags of models that no record changes


def compiled(database: Database, config: Config) -> dict[str, str]:
    """The analyses by name, and `normalising`: the models from lines to keys, as a list of CTEs."""
    # Away from the files of a run, which may start meanwhile.
    with tempfile.TemporaryDirectory(dir=state_folder("dbt")) as target:
        results = dbt.on_models(
            Engine(database, config), "compile", "--full-refresh", f"--target-path={target}",
            "--select", "+left_keys", "resource_type:analysis",
        )  # fmt: skip
    nodes = [result.node for result in results]
    queries = {node.name: node.compiled_code for node in nodes if node.resource_type == "analysis"}
    return queries | {"normalising": _chained(database, config, nodes)}


def _chained(database: Database, config: Config, nodes: list[Any]) -> str:
    """Each model reads the CTEs before it in place of their tables, and `identities` for the lines."""
    models = {node.name: node for node in nodes if node.resource_type == "model" and not FIXED & {*node.tags}}
    texts = {node.name: node.compiled_code for node in nodes}
    left, right = (
        f'"{models["left_keys"].database}"."{database.schemas["store"]}"."{side.side}_lines"'
        for side in sides_of(config)
    )
    stand_ins = {
        left: "identities",
        models.pop("stg_left_records").relation_name: "identities",
        right: f"(select * from {right} where false) as none",
    }
    steps: dict[str, str] = {}

    def add(name: str) -> str:
        text = texts[name]
        for relation, stand_in in stand_ins.items():
            text = text.replace(relation, stand_in)
        for other, node in models.items():
            if node.relation_name in text:
                text = text.replace(node.relation_name, add(other))
        steps[name] = f"{name} as materialized (\n{text}\n)"
        return name

    add("sought_by_words" if plan_in_use(database, config).reads_words else "left_keys")
    return ",\n".join(steps.values())


if __name__ == "__main__":
    dsn, asked = pickle.load(sys.stdin.buffer)
    print(json.dumps(compiled(Database(dsn, asked.name), asked)))
