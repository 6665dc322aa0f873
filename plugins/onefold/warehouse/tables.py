"""What the stages ask of the place that holds the loaded files and the work tables: Postgres, or Spark."""

from abc import ABC, abstractmethod
from typing import Any

import polars as pl
from psycopg2 import sql


class Tables(ABC):
    """In a query, {results}, {store} and {work} stand for the schemas, and other names for `parts`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.schemas = {"results": name, "store": f"{name}__store", "work": f"{name}__work"}

    def compose(self, query: str, /, **parts: object) -> sql.Composed:
        """A part that is not already SQL becomes a literal."""
        named = {key: sql.Identifier(schema) for key, schema in self.schemas.items()}
        given = {
            key: part if isinstance(part, sql.Composable) else sql.Literal(part)
            for key, part in parts.items()
        }
        return sql.SQL(query).format(**named, **given)

    def table(self, schema: str, name: str) -> sql.Identifier:
        return sql.Identifier(self.schemas[schema], name)

    def value(self, query: str, /, **parts: object) -> Any:
        rows = self.execute(query, **parts)
        return rows[0][0] if rows else None

    @abstractmethod
    def execute(self, query: str, /, **parts: object) -> list[Any]: ...

    @abstractmethod
    def frame(self, query: str, /, **parts: object) -> pl.DataFrame: ...

    @abstractmethod
    def has(self, schema: str, table: str) -> bool: ...

    @abstractmethod
    def append(self, schema: str, table: str, query: sql.Composable) -> None: ...

    @abstractmethod
    def delete(self, schema: str, table: str, condition: sql.Composable) -> int:
        """The condition calls the table `stored`. Returns the number of rows deleted."""

    @abstractmethod
    def replace_view(self, schema: str, view: str, query: sql.Composable) -> None: ...


class Either(sql.Composable):
    """A piece of SQL that the two engines spell differently."""

    def __init__(self, *parts: sql.Composable, postgres: str, spark: str) -> None:
        self.postgres, self.spark = (sql.SQL(text).format(*parts) for text in (postgres, spark))
        super().__init__(self.postgres)

    def as_string(self, context: Any) -> str:
        return self.postgres.as_string(context)


def as_text(text: str) -> sql.Composable:
    """A constant that compares by its bytes, as the loaded values do."""
    return Either(sql.Literal(text), postgres='{}::text collate "C"', spark="{}")
