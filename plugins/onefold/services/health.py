"""Whether a service answers."""

from typing import Any

import psycopg2
import requests

from onefold.services.settings import ADMIN, Settings

TIMEOUT = 10


def is_healthy(name: str, settings: Settings) -> bool:
    try:
        if name == "postgres":
            psycopg2.connect(settings.metadata_server, connect_timeout=TIMEOUT).close()
            return True
        if name == "mlflow":
            return _ask("GET", f"{settings.mlflow_url}/health").ok
        part = "metadatabase" if name == "api-server" else name.replace("-", "_")
        report = _ask("GET", f"{settings.airflow_url}/api/v2/monitor/health").json()
        return bool(report[part]["status"] == "healthy")
    except requests.RequestException, psycopg2.OperationalError:
        return False


def dags(settings: Settings) -> dict[str, bool]:
    """Each DAG of ours that Airflow shows, and whether it is paused."""
    try:
        login = {"username": ADMIN, "password": settings.airflow_password}
        token = _ask("POST", f"{settings.airflow_url}/auth/token", json=login).json()["access_token"]
        listed = _ask(
            "GET",
            f"{settings.airflow_url}/api/v2/dags?tags=onefold&limit=100",
            headers={"Authorization": f"Bearer {token}"},
        )
        return {dag["dag_display_name"]: dag["is_paused"] for dag in listed.json()["dags"]}
    except requests.RequestException:
        return {}


def _ask(method: str, url: str, **options: Any) -> requests.Response:
    with requests.Session() as session:
        session.trust_env = False  # no proxy
        response = session.request(method, url, timeout=TIMEOUT, **options)
    response.raise_for_status()
    return response
