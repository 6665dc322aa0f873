"""What every request passes before its body is read. Airflow leaves a plugin's app open to anyone."""

import logging
import traceback
from urllib.parse import urlencode, urlsplit

from airflow.api_fastapi.core_api.security import bearer_scheme, get_user
from fastapi import HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from onefold.web.plugin import AIRFLOW_ROOT
from onefold.web.rendering import refusal, wants_a_page

LARGEST_BODY = 10_000_000  # bytes
TOO_LARGE = f"The limit is {LARGEST_BODY // 10**6} MB. Split the file, or link it with `onefold run`."
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'self'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

log = logging.getLogger(__name__)


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        request = Request(scope)
        try:
            await (await _turned_away(request) or self.app)(scope, receive, send_with_headers)
        except Exception as error:
            # Without its message, which may quote a record.
            log.error("%s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
            failure = refusal(request, 500, "onefold failed. The log of Airflow's API server says where.")
            await failure(scope, receive, send_with_headers)


async def _turned_away(request: Request) -> Response | None:
    if _is_cross_site(request):
        return refusal(request, 403, "Requests from another site are refused.")
    try:
        request.state.visitor = await get_user(request, None, await bearer_scheme(request))
    except HTTPException:
        if wants_a_page(request):
            back = urlencode({"next": request.url.path})
            return RedirectResponse(f"{AIRFLOW_ROOT}/api/v2/auth/login?{back}", 303)
        response = refusal(request, 401, "Log in to Airflow, or send one of its tokens as a bearer.")
        response.headers["WWW-Authenticate"] = "Bearer"
        return response
    if int(request.headers.get("content-length", 0)) > LARGEST_BODY:
        return refusal(request, 413, TOO_LARGE)
    return None


def _is_cross_site(request: Request) -> bool:
    """A browser sends its cookie whoever asks. Another port counts as another site; a link is let through."""
    headers = request.headers
    if request.method == "GET" and headers.get("sec-fetch-dest") == "document":
        return False
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    # Over plain HTTP to another machine, a browser gives the origin alone.
    return "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host")
