"""MLflow's server, on the store that runs write to."""

import os

from onefold.services.settings import ADMIN, Settings, folder, write_private
from onefold.tracking.store import tracking_uri


def command(settings: Settings) -> tuple[list[str], dict[str, str]]:
    """Its arguments and its environment."""
    logins = folder("mlflow") / "auth.ini"
    users = f"sqlite:///{logins.with_name('users.db')}"
    write_private(logins, f"[mlflow]\ndefault_permission = READ\ndatabase_uri = {users}\n")
    arguments = [
        "mlflow", "server", "--app-name=basic-auth", "--workers=1", "--no-serve-artifacts",
        f"--host={settings.listen}", f"--port={settings.mlflow_port}",
        f"--backend-store-uri={tracking_uri()}", f"--default-artifact-root={folder('mlflow', 'artifacts')}",
    ]  # fmt: skip
    return arguments, dict(os.environ) | {
        "MLFLOW_AUTH_CONFIG_PATH": str(logins),
        "MLFLOW_AUTH_ADMIN_USERNAME": ADMIN,
        "MLFLOW_AUTH_ADMIN_PASSWORD": settings.mlflow_password,
        "MLFLOW_FLASK_SERVER_SECRET_KEY": settings.key("mlflow").hex(),
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",  # its workers take gigabytes
        "MLFLOW_MODEL_CATALOG_URI": "",  # which it would fetch from the internet
        "MLFLOW_ENABLE_AI_GATEWAY": "false",
    }
