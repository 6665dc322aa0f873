"""The app that the plugin mounts."""

from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from onefold.errors import BusyError, OnefoldError, TransientError
from onefold.web import api, entities, review, search
from onefold.web.access import readable
from onefold.web.guard import LARGEST_BODY, Guard
from onefold.web.plugin import ROOT
from onefold.web.rendering import refusal

app = FastAPI(title="onefold", version="1", openapi_url="/api/openapi.json", docs_url=None, redoc_url=None)
app.add_middleware(RequestBodyLimitMiddleware, max_body_size=LARGEST_BODY)  # for a body of unstated length
app.add_middleware(Guard)
for router in (review.router, entities.router, search.router, api.router):
    app.include_router(router)
app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))


@app.get("/", include_in_schema=False)
def start(request: Request) -> Response:
    for name in readable(request.state.visitor):
        return RedirectResponse(f"{ROOT}/review/{name}")
    raise HTTPException(404, "ONEFOLD_CONFIGS names no working configuration whose DAG you may read.")


@app.exception_handler(HTTPException)
def _refused(request: Request, error: HTTPException) -> Response:
    return refusal(request, error.status_code, error.detail)


@app.exception_handler(OnefoldError)
def _failed(request: Request, error: OnefoldError) -> Response:
    return refusal(request, 503 if isinstance(error, BusyError | TransientError) else 400, str(error))


@app.exception_handler(RequestValidationError)
def _malformed(request: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    return refusal(request, 422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}.")
