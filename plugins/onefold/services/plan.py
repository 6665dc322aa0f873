"""What `onefold up` starts, kept from one time to the next with its passwords and ports."""

import os
import secrets
import socket
from dataclasses import replace
from pathlib import Path
from typing import Self

from psycopg2.extensions import make_dsn
from pydantic import BaseModel, ValidationError

from onefold.errors import OnefoldError
from onefold.services.settings import LOOPBACK, Settings, folder, write_private

AIRFLOW = ("api-server", "scheduler", "dag-processor")
OWN_SERVERS = ("ONEFOLD_DATABASE_URL", "MLFLOW_TRACKING_URI")


class Plan(BaseModel, frozen=True):
    configs: list[Path]
    own_servers: dict[str, str]
    settings: Settings

    @classmethod
    def saved(cls) -> Self | None:
        try:
            return cls.model_validate_json(_path().read_text())
        except FileNotFoundError:
            return None
        except ValidationError:  # its text would quote the passwords
            raise OnefoldError(f"{_path()} is damaged. Put it right, or restore it.") from None

    def save(self) -> None:
        write_private(_path(), self.model_dump_json(indent=1))

    @property
    def services(self) -> list[str]:
        return ["postgres", *([] if "MLFLOW_TRACKING_URI" in self.own_servers else ["mlflow"]), *AIRFLOW]


def own_servers() -> dict[str, str]:
    return {name: value for name in OWN_SERVERS if (value := os.environ.get(name))}


def settled(earlier: Settings | None, dsn: str) -> Settings:
    """The earlier passwords or new ones, and the earlier ports or the next that are free."""
    settings = earlier or Settings(dsn, *(secrets.token_hex(16) for _ in range(4)))
    ports = dict[str, str]()
    for name in ("airflow_port", "mlflow_port", "postgres_port"):
        candidates = map(str, range(int(getattr(settings, name)), 2**16))
        ports[name] = next(port for port in candidates if port not in ports.values() and _is_free(port))
    # Through the relay, since the socket moves when Postgres restarts.
    relayed = make_dsn(dsn, host=LOOPBACK, port=ports["postgres_port"])
    return replace(settings, metadata_server=relayed, **ports)


def _is_free(port: str) -> bool:
    try:
        socket.create_server((LOOPBACK, int(port))).close()
    except OSError:
        return False
    return True


def _path() -> Path:
    return folder() / "services.json"
