"""What the services are told, by `onefold up` or by docker-compose.yml, through the environment."""

import hmac
import os
from dataclasses import MISSING, asdict, dataclass, fields
from pathlib import Path
from typing import Self

from onefold.errors import OnefoldError
from onefold.machine import state_folder

LOOPBACK = "127.0.0.1"
ADMIN = "admin"  # the user of Airflow and of MLflow


@dataclass(frozen=True, repr=False)
class Settings:
    """Each is the variable ONEFOLD_<NAME>."""

    metadata_server: str  # a superuser's connection to the Postgres that holds Airflow's tables
    secret: str
    airflow_password: str
    mlflow_password: str
    analyst_password: str
    listen: str = LOOPBACK
    airflow_host: str = LOOPBACK  # as the other services reach it
    airflow_port: str = "8080"
    mlflow_port: str = "5000"
    postgres_port: str = "5433"

    @classmethod
    def from_environment(cls) -> Self:
        given = {}
        for field in fields(cls):
            if value := os.environ.get(_variable(field.name)):
                given[field.name] = value
            elif field.default is MISSING:
                raise OnefoldError(f"Set {_variable(field.name)}, or start the services with `onefold up`.")
        return cls(**given)

    def environment(self) -> dict[str, str]:
        return {_variable(name): value for name, value in asdict(self).items()}

    def key(self, purpose: str) -> bytes:
        """One secret stands for all those that no person types."""
        return hmac.digest(self.secret.encode(), purpose.encode(), "sha512")

    @property
    def airflow_url(self) -> str:
        return f"http://{self.airflow_host}:{self.airflow_port}"

    @property
    def mlflow_url(self) -> str:
        return f"http://{LOOPBACK}:{self.mlflow_port}"


def folder(*within: str) -> Path:
    return state_folder("services", *within)


def write_private(path: Path, text: str) -> None:
    new = path.with_suffix(".new")
    new.touch(mode=0o600)
    new.write_text(text)
    new.replace(path)


def _variable(name: str) -> str:
    return f"ONEFOLD_{name.upper()}"
