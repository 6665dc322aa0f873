"""The HTTP API. What is posted stays in memory: it is the body itself, since a form's file is spooled."""

import io
from datetime import date
from typing import Annotated, Any, Literal

import polars as pl
from airflow.api_fastapi.core_api.security import bearer_scheme
from fastapi import APIRouter, Body, Depends, Query, Request, Response
from pydantic import BaseModel, Field
from pydantic_core import to_json

from onefold.lookup import flattened
from onefold.lookup.answers import NOBODY
from onefold.lookup.identities import ID, MOST_IDENTITIES
from onefold.lookup.searcher import MOST_CANDIDATES
from onefold.readers.formats import uploaded
from onefold.readers.limits import LONGEST_VALUE
from onefold.web.access import Looking, readable
from onefold.web.guard import LARGEST_BODY
from onefold.web.rendering import render
from onefold.writers import write_csv

Text = Annotated[str, Field(max_length=LONGEST_VALUE)]
Identity = dict[Text, Text | None]
Limit = Annotated[int, Query(ge=1, le=MOST_CANDIDATES, description="Candidates for each identity, at most.")]
Format = Annotated[
    Literal["json", "csv"], Query(description="`json`, or `csv` with a row for each candidate.")
]


class Configuration(BaseModel):
    name: str
    inputs: list[str] = Field(description="The keys that an identity may have.")


class Candidate(BaseModel):
    rank: int = Field(description="From 1, the likeliest first.")
    right_source: str
    right_id: str
    entity_id: int | None = Field(None, description="Only in a deduplication.")
    score: float = Field(description="The probability that this is the one sought.")
    decision: Literal["match", "review", "no_match"] = Field(description="Act on `match` alone.")
    decided_by: str = Field(description="`model`, or the rule that held a high score for review.")
    death_date: date | None
    death_place_code: str | None
    death_act: str | None
    right_values: dict[str, str | None] = Field(description="The record, as its file gives it.")
    weights: dict[str, float] = Field(description="Each field's evidence, in bits.")
    agreement: dict[str, str] = Field(description="How each field agrees, in words.")


class Result(BaseModel):
    row: int = Field(description="The identity's place among those posted, from 1.")
    id: str | None = Field(description="Your own id for it, if you gave one.")
    candidates: list[Candidate]
    note: str | None = Field(description="Why there is no candidate, if there is none.")


class Refusal(BaseModel):
    detail: str = Field(description="The cause and the remedy.")


REFUSALS = {
    400: "The identities cannot be read, or the configuration needs a run first.",
    401: "The token is missing, wrong or expired.",
    403: "The user may not read the configuration's DAG, or the request comes from another site.",
    404: "No working configuration has this name.",
    413: f"The body has more than {LARGEST_BODY:,} bytes.",
    422: "A parameter or the body has the wrong form.",
    503: "A run is changing the records, or Postgres does not answer. Try again.",
}
OR_CSV: dict[int | str, Any] = {200: {"content": {"text/csv": {}}}}

router = APIRouter(
    prefix="/api",
    dependencies=[Depends(bearer_scheme)],  # for the schema: the guard has already checked it
    responses={status: {"model": Refusal, "description": said} for status, said in REFUSALS.items()},
)


@router.get("/configurations")
def list_configurations(request: Request) -> list[Configuration]:
    """Those that you may search."""
    jobs = readable(request.state.visitor)
    return [Configuration(name=name, inputs=job.searcher.inputs) for name, job in jobs.items()]


@router.post("/configurations/{name}/search", response_model=Result, responses=OR_CSV)
def search_for_one_identity(
    visit: Looking, identity: Identity, limit: Limit = 5, format: Format = "json"
) -> Response:
    """Post an object with some of the configuration's `inputs` as keys, and text as values."""
    identities = pl.DataFrame([identity], dict.fromkeys(identity, pl.String))
    found = visit.job.searcher.search(identities, visit.who, "api", limit)
    return _as_csv(identities, found) if format == "csv" else _as_json(_results(identities, found)[0])


@router.post(
    "/configurations/{name}/search-file",
    response_model=list[Result],
    responses=OR_CSV,
    description="Post a CSV, xlsx, Parquet or JSON Lines file as the body, "
    "headed like the left source's files or with the `inputs`: "
    f"at most {MOST_IDENTITIES:,} rows and {LARGEST_BODY // 10**6} MB.",
)
def search_for_a_file(
    visit: Looking,
    file: Annotated[bytes, Body(media_type="text/csv")] = b"",
    limit: Limit = 5,
    format: Format = "json",
) -> Response:
    identities = visit.job.searcher.read(uploaded(file))
    found = visit.job.searcher.search(identities, visit.who, "api", limit)
    return _as_csv(identities, found) if format == "csv" else _as_json(_results(identities, found))


@router.get("/docs", include_in_schema=False)
def docs(request: Request) -> Response:
    """FastAPI's own page would load its scripts from the internet."""
    configurations = list_configurations(request)
    return render("docs", schema=request.app.openapi(), refusals=REFUSALS, configurations=configurations)


def _results(identities: pl.DataFrame, found: pl.DataFrame) -> list[dict[str, Any]]:
    ids = identities[ID].to_list() if ID in identities else [None] * identities.height
    results: list[dict[str, Any]] = [
        {"row": row, "id": own, "candidates": [], "note": NOBODY} for row, own in enumerate(ids, 1)
    ]
    for candidate in found.to_dicts():
        result = results[candidate.pop("row")]
        result["note"] = candidate.pop("note")
        if candidate["rank"]:
            result["candidates"].append(candidate)
    return results


def _as_json(content: object) -> Response:
    return Response(to_json(content), media_type="application/json")


def _as_csv(identities: pl.DataFrame, found: pl.DataFrame) -> Response:
    write_csv(flattened(identities, found).lazy(), written := io.BytesIO())
    return Response(written.getvalue(), media_type="text/csv")
