"""The Airflow plugin. Every Airflow process loads it, so the app itself waits for its first request."""

import asyncio
from pkgutil import resolve_name
from typing import Any
from urllib.parse import urlsplit

from airflow.sdk import conf
from airflow.sdk.plugins_manager import AirflowPlugin

from onefold.web import PREFIX

# Airflow may itself be served under a path.
AIRFLOW_ROOT = urlsplit(conf.get("api", "base_url", fallback="")).path.rstrip("/")
ROOT = AIRFLOW_ROOT + PREFIX


class LazyApp:
    app: Any = None

    async def __call__(self, *request: Any) -> None:
        # In a thread, since the tasks' heartbeats come to the same server.
        self.app = self.app or await asyncio.to_thread(resolve_name, "onefold.web.app:app")
        await self.app(*request)


class FinalSlash:
    """A mount answers only below its path, and Airflow would show its own page for the path itself."""

    def __init__(self, app: Any) -> None:
        self.app = app

    async def __call__(self, scope: Any, *channels: Any) -> None:
        if scope.get("path") in (PREFIX, ROOT):
            scope = scope | {"path": scope["path"] + "/"}
        await self.app(scope, *channels)


class OnefoldPlugin(AirflowPlugin):
    name = "onefold"

    def __init__(self) -> None:
        self.fastapi_apps = [{"name": "onefold", "url_prefix": PREFIX, "app": LazyApp()}]
        self.fastapi_root_middlewares = [{"name": "onefold", "middleware": FinalSlash}]
        self.external_views = [
            {
                "name": "onefold",
                "href": f"{ROOT}/",
                "url_route": "onefold",
                "destination": "nav",
                "nav_top_level": True,
                "icon": f"{ROOT}/static/icon.svg",
            }
        ]
