"""Alembic's entry point. Each configuration has its own schemas, and its own version in them."""

from alembic import context

given = context.config.attributes
context.configure(connection=given["connection"], version_table_schema=given["store"])
with context.begin_transaction():
    context.run_migrations(results=f'"{given["results"]}"', store=f'"{given["store"]}"')
