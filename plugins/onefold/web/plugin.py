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


class OnefoldPlugin(AirflowPlugin):
    name = "onefold"

    def __init__(self) -> None:
        self.fastapi_apps = [{"name": "onefold", "url_prefix": PREFIX, "app": LazyApp()}]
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
