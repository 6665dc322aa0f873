"""Pages, and refusals in the form that the caller reads."""

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from onefold.web.plugin import AIRFLOW_ROOT, ROOT

views = Environment(
    loader=PackageLoader("onefold.web", "views"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
views.globals.update(root=ROOT, airflow=AIRFLOW_ROOT)


def render(view: str, status: int = 200, /, **values: object) -> HTMLResponse:
    return HTMLResponse(views.get_template(f"{view}.j2").render(values), status)


def wants_a_page(request: Request) -> bool:
    return request.method == "GET" and "text/html" in request.headers.get("accept", "")


def refusal(request: Request, status: int, message: str) -> Response:
    if wants_a_page(request):
        return render("refusal", status, message=message)
    return JSONResponse({"detail": message}, status)
