"""Airflow's simple auth manager, following `onefold users` without a restart."""

import os
from typing import Any

from airflow.api_fastapi.auth.managers.simple.simple_auth_manager import SimpleAuthManager
from airflow.api_fastapi.auth.managers.simple.user import SimpleAuthManagerUser
from fastapi import FastAPI, Request

from onefold.services.accounts import ROLES, accounts

USERS = "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS"


class AuthManager(SimpleAuthManager):
    def init(self) -> None:
        super().init()
        self.configured = {user.username: f"{user.username}:{user.role}" for user in self.get_users()}

    def get_fastapi_app(self) -> FastAPI | None:
        """Its login looks for users in Airflow's settings, and nowhere else."""
        app = super().get_fastapi_app()
        assert app

        @app.middleware("http")
        async def with_accounts(request: Request, call_next: Any) -> Any:
            added = [f"{name}:{ROLES[account['role']]}" for name, account in accounts().items()]
            os.environ[USERS] = ",".join([*self.configured.values(), *added])
            return await call_next(request)

        return app

    def deserialize_user(self, token: dict[str, Any]) -> SimpleAuthManagerUser:
        """A token would otherwise outlive its account by up to a day."""
        if token["sub"] not in self.configured and token["iat"] < accounts()[token["sub"]]["since"]:
            raise ValueError("the token is older than its account")
        return super().deserialize_user(token)
