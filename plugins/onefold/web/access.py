"""Who may do what: reading a configuration's DAG allows a look, and editing it allows verdicts."""

from dataclasses import dataclass
from typing import Annotated, Literal

from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.auth.managers.models.base_user import BaseUser
from airflow.api_fastapi.auth.managers.models.resource_details import DagDetails
from airflow.models.dag import DagModel
from fastapi import Depends, HTTPException, Request

from onefold.web.jobs import Job, Jobs

jobs = Jobs()


@dataclass(frozen=True)
class Visit:
    user: BaseUser
    job: Job

    @property
    def who(self) -> str:
        return self.user.get_name()

    @property
    def may_label(self) -> bool:
        return _may(self.user, "PUT", self.job.config.name)


def readable(user: BaseUser) -> dict[str, Job]:
    return {name: job for name, job in jobs.current().items() if _may(user, "GET", name)}


def _looking(request: Request, name: str) -> Visit:
    if not _may(request.state.visitor, "GET", name):
        raise HTTPException(403, "This needs the right to read the configuration's DAG.")
    if not (job := jobs.current().get(name)):
        raise HTTPException(404, "No configuration has this name, or it is broken. See the DAGs in Airflow.")
    return Visit(request.state.visitor, job)


def _labelling(request: Request, name: str) -> Visit:
    if not (visit := _looking(request, name)).may_label:
        raise HTTPException(403, "Giving verdicts needs the right to edit the configuration's DAG.")
    return visit


def _may(user: BaseUser, method: Literal["GET", "PUT"], name: str) -> bool:
    dag = DagDetails(id=name, team_name=DagModel.get_team_name(name))
    return get_auth_manager().is_authorized_dag(method=method, details=dag, user=user)


Looking = Annotated[Visit, Depends(_looking)]
Labelling = Annotated[Visit, Depends(_labelling)]
