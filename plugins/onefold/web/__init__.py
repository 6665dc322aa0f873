"""The review app, the search page and the HTTP API, inside Airflow's API server."""

PREFIX = "/onefold"
