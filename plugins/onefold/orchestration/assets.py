"""The result tables as Airflow assets."""

from airflow.sdk import Asset

from onefold.config import Config
from onefold.entities import ENTITY_TABLES

TABLES = ("matches", "confirmed_matches", "scores", "match_history", "rejects")


def result_assets(config: Config) -> list[Asset]:
    name, tables = config.name, TABLES + (ENTITY_TABLES if config.dedupe else ())
    return [Asset(name=f"{name}.{table}", uri=f"onefold://{name}/{table}") for table in tables]
