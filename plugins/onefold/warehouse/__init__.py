"""Postgres: the private server, the connection, the tables that users keep, and dbt."""
