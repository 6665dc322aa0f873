"""The result tables as Airflow assets."""

from airflow.sdk import Asset

TABLES = ("matches", "confirmed_matches", "scores", "match_history", "rejects")


def result_assets(name: str) -> list[Asset]:
    return [Asset(name=f"{name}.{table}", uri=f"onefold://{name}/{table}") for table in TABLES]
