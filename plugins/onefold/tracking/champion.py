"""The registry's alias `champion` follows the model in use, and the model in use follows a move by hand."""

import sqlite3
from contextlib import closing, suppress

from onefold import aside
from onefold.tracking.store import mlflow_client, own_store
from onefold.warehouse.models import Version

ALIAS = "champion"
OURS = "last made champion by onefold"  # a tag, by which a move that a person made is told from ours


def follow(name: str, in_use: Version, *, overrule: bool = False) -> str | None:
    """The fingerprint of the version that a person has moved the alias to. Or else it goes to `in_use`."""
    if _is_plainly_on(name, in_use.version):
        return None
    moved_to: str | None = aside.call(f"{__name__}:follow_in_mlflow", name, in_use, overrule)
    return moved_to


def follow_in_mlflow(name: str, in_use: Version, overrule: bool) -> str | None:
    with mlflow_client() as client:
        for registered in client.search_registered_models(f"name = '{name}'"):
            versions = client.search_model_versions(f"name = '{name}'")
            fingerprints = {str(version.version): version.tags.get("fingerprint", "") for version in versions}
            holder = str(client.get_registered_model(name).aliases.get(ALIAS, ""))
            is_moved = holder not in ("", registered.tags.get(OURS))
            if is_moved and not overrule and fingerprints[holder] != in_use.fingerprint:
                return str(fingerprints[holder])
            for number, fingerprint in fingerprints.items():
                if fingerprint == in_use.fingerprint and (is_moved or number != holder):
                    client.set_registered_model_alias(name, ALIAS, number)
                    client.set_registered_model_tag(name, OURS, number)
    return None


def _is_plainly_on(name: str, version: int) -> bool:
    """A glance at our own store, which spares most runs the two seconds that MLflow takes to open it."""
    if not (store := own_store()):
        return False
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{store.as_uri()}?mode=ro", uri=True)) as tables:
        query = """select 1 from registered_model_aliases join registered_model_tags using (name)
            where (name, alias, version, key, value) = (?, ?, ?, ?, ?)"""
        return bool(tables.execute(query, (name, ALIAS, version, OURS, str(version))).fetchall())
    return False
