"""The services, driven as a user would drive them."""

import time
from contextlib import closing

import psutil
import psycopg2
import pytest
import requests

from jobs import onefold
from onefold.services.settings import folder

SCRIPT, FORMULA, QUERY = "<script>alert(1)</script>", "=1+1", "'); drop table x; --"


class Visitor:
    """Someone who calls the web app with a token."""

    def __init__(self, up, name, password):
        self.name, self.password, self.root = name, password, up.review
        login = {"username": name, "password": password}
        self.token = requests.post(f"{up.airflow[0]}/auth/token", json=login).json()["access_token"]
        self.headers = {"Authorization": f"Bearer {self.token}"}

    @classmethod
    def added(cls, up, name, *options):
        return cls(up, name, succeeds("users", "add", name, *options).split()[-1])

    def get(self, path):
        return requests.get(self.root + path, headers=self.headers)

    def post(self, path, data=None, headers=(), **body):
        return requests.post(self.root + path, data, body, headers=self.headers | dict(headers))


def succeeds(*arguments):
    done = onefold(*arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def eventually(condition):
    for _ in range(300):
        if result := condition():
            return result
        time.sleep(2)
    pytest.fail("it never happened")


def ask(dsn, *queries, **changes):
    with closing(psycopg2.connect(dsn, **changes)) as connection:
        connection.autocommit = True
        cursor = connection.cursor()
        for query in queries:
            cursor.execute(query)
        return cursor.fetchall()


def postmaster():
    claim = folder().parent / "postgres/server/data/postmaster.pid"
    return psutil.Process(int(claim.read_text().split()[0]))


def shown(page):
    """The ids of the pair on the review page, once it takes an answer."""
    page.wait_for_selector("#pair[aria-busy=false]")
    return tuple(page.locator(".records .id").all_inner_texts())


def press(page, key):
    shown(page)
    page.keyboard.press(key)
    return shown(page)


def filter_by(page, text):
    page.get_by_label("Text filter").fill(text)
    page.keyboard.press("Enter")
    return shown(page)
