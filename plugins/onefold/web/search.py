"""The search page. A file goes from the browser straight to the API."""

import polars as pl
from fastapi import APIRouter, Response

from onefold.config.layout import sides_of
from onefold.lookup.answers import NOBODY, caveat
from onefold.review.sides import side_by_side
from onefold.web.access import Looking, readable
from onefold.web.api import Identity
from onefold.web.guard import LARGEST_BODY, TOO_LARGE
from onefold.web.rendering import render

router = APIRouter(prefix="/search/{name}", include_in_schema=False)


@router.get("")
def page(visit: Looking) -> Response:
    left, right = sides_of(visit.job.config)
    names = readable(visit.user)
    return render(
        "search", visit=visit, names=names, left=left, right=right, largest=LARGEST_BODY, too_large=TOO_LARGE
    )


@router.post("")
def candidates(visit: Looking, identity: Identity) -> Response:
    found = visit.job.searcher.search(pl.DataFrame([identity]), visit.who, "page").to_dicts()
    shown = [
        (one, side_by_side(visit.job.config, identity, one["right_values"], one["weights"], one["agreement"]))
        for one in found
        if one["rank"]
    ]
    note = found[0]["note"] if found else NOBODY
    return render("candidates", candidates=shown, note=note, caveat=caveat(visit.job.config))
