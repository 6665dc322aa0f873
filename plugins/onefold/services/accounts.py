"""People's own accounts in onefold's Airflow, since a verdict records who gave it."""

import fcntl
import json
import re
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from onefold.errors import OnefoldError, not_one_of
from onefold.services.settings import ADMIN, folder, write_private

ROLES = {"reviewer": "user", "viewer": "viewer"}  # and Airflow's name for each


def accounts() -> dict[str, Any]:
    """Each one's `role`, and the time `since` which it exists."""
    return _read(_accounts_file())


def add(name: str, role: str) -> str:
    """Returns the password."""
    if role not in ROLES:
        raise OnefoldError(not_one_of("role", role, ROLES))
    if not re.fullmatch(r"\w[\w.@-]{0,63}", name):
        raise OnefoldError("Write the name with at most 64 letters, digits and the marks . @ _ -")
    with _editing(_accounts_file()) as known, _editing(passwords_file()) as passwords:
        if name == ADMIN or name in known:
            raise OnefoldError(f"'{name}' is taken. For a new password or role, remove the user first.")
        known[name] = {"role": role, "since": int(time.time())}
        passwords[name] = password = secrets.token_hex(16)
    return password


def remove(name: str) -> None:
    with _editing(_accounts_file()) as known, _editing(passwords_file()) as passwords:
        if not known.pop(name, None):
            raise OnefoldError(f"'{name}' is not one of the users that were added. See `onefold users list`.")
        passwords.pop(name, None)


def set_admin_password(password: str) -> None:
    with _editing(passwords_file()) as passwords:
        passwords[ADMIN] = password


def passwords_file() -> Path:
    return folder("airflow") / "passwords.json"


def _accounts_file() -> Path:
    return folder() / "users.json"


@contextmanager
def _editing(path: Path) -> Iterator[dict[str, Any]]:
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield (content := _read(path))
        write_private(path, json.dumps(content, indent=1))


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_text()))
    except FileNotFoundError:
        return {}
    except ValueError, TypeError:
        raise OnefoldError(f"{path} is damaged. Put it right, or restore it.") from None
