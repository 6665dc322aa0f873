"""A configuration and its files in a folder, driven as a user would drive them."""

import csv
import json
import os
import subprocess
import sys

from onefold.config import read_config
from onefold.pipeline import STAGES, run_stages
from onefold.warehouse.database import results_of
from onefold.warehouse.runs import Request

CLIENT_COLUMNS = (
    "id",
    "surname",
    "other_surname",
    "given_names",
    "sex",
    "birth_date",
    "town",
    "department",
    "country",
)


def death(name, sex, born, code, town="", country="", died="20240115", place="75114", act="1"):
    """One line of the register, in fixed width."""
    return f"{name:80}{sex}{born:8}{code:5}{town:30}{country:30}{died:8}{place:5}{act:9}"


def onefold(*arguments, **environment):
    """The command, in a process of its own."""
    return subprocess.run(
        [sys.executable, "-m", "onefold", *map(str, arguments)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )


class Job:
    def __init__(self, folder, name):
        self.folder, self.name = folder, name
        (folder / "deaths").mkdir()
        self.settings = {
            "name": name,
            "link": ["clients", "deaths"],
            "fields": {
                field: field for field in ("surname", "given_names", "sex", "birth_date", "birth_place")
            },
            "sources": {
                "clients": {
                    "files": "clients*.csv",
                    "id": "id",
                    "columns": {
                        "surname": ["surname", "other_surname"],
                        "birth_place": {part: part for part in ("town", "department", "country")},
                    },
                },
                "deaths": {"files": "deaths/deces-*", "format": "insee-deaths"},
            },
        }

    @property
    def path(self):
        """The configuration file, as `settings` now stands."""
        path = self.folder / "linkage.yml"
        path.write_text(json.dumps(self.settings, indent=1, ensure_ascii=False))
        return path

    def write_clients(self, clients, name="clients.csv"):
        """Each client is a dict of some of CLIENT_COLUMNS."""
        columns = list(dict.fromkeys([*CLIENT_COLUMNS, *(key for client in clients for key in client)]))
        with (self.folder / name).open("w", newline="") as file:
            writer = csv.DictWriter(file, columns, delimiter=";")
            writer.writeheader()
            writer.writerows(clients)

    def write_deaths(self, lines, name="deces-2024.txt"):
        (self.folder / "deaths" / name).write_text("".join(f"{line}\n" for line in lines))

    def run(self, *, through="publish", **options):
        stages = list(STAGES)
        request = Request(read_config(self.path), "test", **options)
        return run_stages(request, stages[: stages.index(through) + 1]).summary

    def query(self, query, **parts):
        with results_of(self.name) as database:
            return database.execute(query, **parts)

    def decisions(self):
        return {(row.left_id, row.right_id): row.decision for row in self.query("select * from matches")}
