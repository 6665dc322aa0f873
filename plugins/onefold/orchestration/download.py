"""Fetch one month's file. Messages leave the address out, since it may hold a token."""

import filecmp
import logging
import uuid
from http import HTTPStatus
from pathlib import Path, PurePath
from urllib.parse import unquote, urlsplit

import requests

from onefold.config import Config
from onefold.config.layout import Side
from onefold.errors import OnefoldError, TransientError
from onefold.months import month_of
from onefold.readers.source import belongs_to

TIMEOUT = 60  # seconds of silence

log = logging.getLogger(__name__)


def target_of(config: Config, side: Side, month: str) -> Path:
    """The file keeps the name that it has in the address, in the folder of a pattern that fits it."""
    name = PurePath(unquote(urlsplit(_address(side, month)).path)).name
    for pattern in side.source.files:
        place = str(PurePath(pattern).parent / name)
        if month_of(name) == month and belongs_to(side, place) and not {"*", "?"} & set(place):
            return config.folder / place
    raise OnefoldError(
        f"sources.{side.name}.download: the address ends in '{name}'. "
        "It must end in a name that holds the month and fits `files`, in a folder without wildcards."
    )


def fetch(config: Config, side: Side, month: str) -> bool:
    """Whether the server has the file. Bytes are compared, so a reissue is seen whatever its headers say."""
    target = target_of(config, side, month)
    part = target.with_name(f".{uuid.uuid4().hex}.part")  # hidden, so that no pattern finds it
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with requests.get(_address(side, month), stream=True, timeout=TIMEOUT) as response:
            if response.status_code == HTTPStatus.NOT_FOUND:
                log.info("%s is not published yet", target.name)
                return False
            _require_a_file(response, target.name)
            with part.open("wb") as file:
                file.writelines(response.iter_content(2**20))
        if not part.stat().st_size:
            raise TransientError(f"The server sent {target.name} empty. Try again later.")
        if not (target.exists() and filecmp.cmp(part, target, shallow=False)):
            log.info("%s: %s bytes downloaded", target.name, f"{part.stat().st_size:,}")
            part.replace(target)
        return True
    except requests.RequestException as error:
        raise TransientError(
            f"The download of {target.name} did not finish ({type(error).__name__}). Check the server."
        ) from None
    except OSError as error:
        raise OnefoldError(f"Cannot write {target}: {error.strerror}.") from None
    finally:
        part.unlink(missing_ok=True)


def _address(side: Side, month: str) -> str:
    return (side.source.download or "").replace("{year}", month[:4]).replace("{month}", month[5:])


def _require_a_file(response: requests.Response, name: str) -> None:
    status, headers = response.status_code, response.headers
    if status != HTTPStatus.OK:
        may_pass = status >= 500 or status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
        kind = TransientError if may_pass else OnefoldError
        raise kind(f"The server answered {status} for {name}. Check it, and the address in `download`.")
    if headers.get("Content-Type", "").startswith("text/html"):
        raise TransientError(f"The server sent a web page for {name}. Check the address in `download`.")
    if "Content-Length" not in headers and "chunked" not in headers.get("Transfer-Encoding", "").lower():
        raise OnefoldError(f"The server gives no length for {name}, so a cut would go unseen. Use another.")
