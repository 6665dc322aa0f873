"""Normalise, block and score identities against one published state of the stock."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl
from psycopg2 import sql

from onefold.config import Config
from onefold.config.layout import sides_of
from onefold.errors import OnefoldError
from onefold.lookup.indexes import build_indexes
from onefold.lookup.queries import compiled_queries
from onefold.lookup.records import records_query
from onefold.lookup.session import GIVEN, Session, Statement
from onefold.readers.profile import Profile
from onefold.scoring import scored
from onefold.warehouse import models
from onefold.warehouse.database import Database
from onefold.warehouse.files import stored_files
from onefold.warehouse.identity import column_of
from onefold.warehouse.lines import field_columns, is_month_first
from onefold.warehouse.pairs import PairReader, value_columns

FEW = 200  # identities; more are normalised sooner by joining whole tables
MOST_PAIRS = 500_000  # in memory at once
TOO_VAGUE = "Too vague to search: give more fields, or check that those given can be read."
TOO_COMMON = "Too common to search: too many records share these values. Give another field."
SOUGHT = "sought as (select * from json_populate_recordset(null::{work}.left_keys, {given}::json))"
DEATH = {"death_date": pl.Date, "death_place_code": pl.String, "death_act": pl.String}

Identity = Mapping[str, str]


class Finder:
    def __init__(self, database: Database, config: Config, state: Any) -> None:
        self.config, self.state, (self.left, self.right) = config, state, sides_of(config)
        self.queries = compiled_queries(database, config, state.reading)
        build_indexes(database, config)
        self.version = models.versions(database)[state.model_version]
        self.reader = PairReader(database, config, self.version.sampled)
        self.last_file = [f for f in stored_files(database) if f.in_use and f.source == self.left.name][-1]
        types = dict.fromkeys(given.field.type.model for given in self.left.inputs)
        self.value_columns = {name: value_columns(database, name) for name in types}
        self.pair_columns = database.frame(
            "select *, 0::bigint as right_hash from {work}.candidate_pairs limit 0"
        ).schema
        self.normalising: dict[frozenset[str], Statement] = {}
        self.blocking = self._blocking(database)
        self.hopeless = Statement(database, database.compose(
            f"""with {SOUGHT}, formed as ({{signatures}})
            select array(select left_record from formed where is_common) as common,
                array(select left_record from formed where not is_common) as usable""",
            given=GIVEN, signatures=self.queries["sought_signatures"],
        ))  # fmt: skip
        records = records_query(database, self.right, GIVEN)
        self.records = Statement(database, _as_json(database.compose("({records})", records=records)))

    def month_first(self, identities: Sequence[Identity]) -> frozenset[str]:
        """The labels of the dates to read so: as configured, or as they show, or as in the left source."""
        labels = set()
        for given in self.left.inputs:
            if given.field.type.has_day_order and given.part == "value":
                shown = Profile()
                shown.add_dates(given.header, pl.Series([one.get(given.label, "") for one in identities]))
                is_telling = shown.day_first[given.header] != shown.month_first[given.header]
                file = replace(self.last_file, profile=shown) if is_telling else self.last_file
                labels |= {given.label} if is_month_first(self.left, file, [given]) else set()
        return frozenset(labels)

    def find(
        self,
        session: Session,
        identities: Sequence[Identity],
        first: int,
        month_first: frozenset[str],
        limit: int,
    ) -> pl.DataFrame:
        """`first` is the number of the first identity's row."""
        if month_first not in self.normalising:
            self.normalising[month_first] = self._normalising(session.database, month_first)
        lines = json.dumps([{"row": row, "cells": one} for row, one in enumerate(identities, first)])
        keys, *lefts = session.ask(self.normalising[month_first], lines, in_bulk=len(identities) > FEW)
        proposed, *rights = session.ask(self.blocking, keys)
        pairs = _frame(proposed, self.pair_columns).sort("left_record", "right_record")
        if pairs.height > MOST_PAIRS:
            if not (half := len(identities) // 2):
                raise OnefoldError(f"Identity {first + 1}: {TOO_COMMON}")
            halves = (identities[:half], first), (identities[half:], first + half)
            return pl.concat(self.find(session, *one, month_first, limit) for one in halves)
        values = {
            (side, name): _frame(text, columns)
            for side, texts in (("left", lefts), ("right", rights))
            for (name, columns), text in zip(self.value_columns.items(), texts, strict=True)
        }
        findings, contradictions = (
            self.reader.findings(pairs, values),
            self.reader.contradictions(pairs, values),
        )
        rows = scored(self.config, self.version.model, pairs, findings, contradictions, True)
        found = self._described(session, rows.with_columns(pairs["right_hash"]), limit)
        if unanswered := set(range(first, first + len(identities))).difference(pairs["left_record"]):
            formed = session.ask(self.hopeless, keys)
            unsearched, common = unanswered.difference(formed.usable), set(formed.common)
            notes = pl.DataFrame(
                [(row, TOO_COMMON if row in common else TOO_VAGUE) for row in unsearched],
                {"row": pl.Int64, "note": pl.String},
                orient="row",
            )
            found = pl.concat([found, notes], how="diagonal").sort("row", "rank")
        return found

    def _described(self, session: Session, rows: pl.DataFrame, limit: int) -> pl.DataFrame:
        # Scores that round to nothing are told apart by their weights.
        order = "left_record", -pl.col("score"), -pl.sum_horizontal(pl.col("weights").struct.unnest())
        best = (
            rows.sort(*order, "right_record")
            .with_columns(rank=pl.int_range(1, pl.len() + 1).over("left_record"))
            .filter(pl.col("rank") <= limit)
        )
        (text,) = session.ask(self.records, "{" + ",".join(map(str, best["right_hash"])) + "}")
        given = pl.Struct(dict.fromkeys(self.right.labelled, pl.String))
        records = _frame(text, {"record_key": pl.Int64, "record_id": pl.String, **DEATH, "given": given})
        best = best.join(records, left_on="right_record", right_on="record_key", maintain_order="left")
        return best.select(
            pl.col("left_record").alias("row"), "rank", pl.lit(self.right.name).alias("right_source"),
            pl.col("record_id").alias("right_id"), "score", "decision", "decided_by", *DEATH,
            pl.col("given").alias("right_values"), "weights", "agreement", note=pl.lit(None, pl.String),
        )  # fmt: skip

    def _normalising(self, database: Database, month_first: frozenset[str]) -> Statement:
        """From identities to their keys, and their values of each type."""
        side = replace(self.left, inputs=tuple(replace(one, header=one.label) for one in self.left.inputs))
        cell = """coalesce(cells ->> {label}, '') collate "C" as {column}"""
        cells = [database.compose(cell, label=one.label, column=column_of(one.label)) for one in side.inputs]
        columns = field_columns(
            side, side.inputs, lambda inputs: any(given.label in month_first for given in inputs), ()
        )
        outputs = ["left_keys", *(f"{name}_values" for name in self.value_columns)]
        return Statement(database, database.compose(
            """with identities as materialized (
                select "row" as record_key, 0::bigint as id_hash, {columns} from (
                    select "row", {cells} from json_to_recordset({given}::json) as ("row" bigint, cells jsonb)
                ) as lines
            ), {models} {outputs}""",
            columns=sql.SQL(", ").join(columns), cells=sql.SQL(", ").join(cells), given=GIVEN,
            models=self.queries["normalising"], outputs=_as_json(*map(sql.Identifier, outputs)),
        ))  # fmt: skip

    def _blocking(self, database: Database) -> Statement:
        """From keys to their pairs, and the right records' values of each type."""
        outputs: list[sql.Composable] = [sql.Identifier("pairs")]
        for name, columns in self.value_columns.items():
            readings = {f"right_{one.reading}" for one in self.right.inputs if one.field.type.model == name}
            outputs.append(database.compose(
                "(select {columns} from {work}.{table}"
                " where value_id = any(array(select unnest(array[{ids}]) from pairs)))",
                columns=sql.SQL(", ").join(map(sql.Identifier, columns)),
                table=sql.Identifier(f"{name}_values"),
                ids=sql.SQL(", ").join(map(sql.Identifier, sorted(readings))),
            ))  # fmt: skip
        return Statement(database, database.compose(
            f"with {SOUGHT}, pairs as ({{candidates}} limit {MOST_PAIRS + 1}) {{outputs}}",
            given=GIVEN, candidates=self.queries["sought_candidates"], outputs=_as_json(*outputs),
        ))  # fmt: skip


def _as_json(*tables: sql.Composable) -> sql.Composable:
    """One row with a cell for each table, which spares a round trip for each."""
    cell = sql.SQL("(select coalesce(json_agg(found), '[]')::text from {} as found) as {}")
    cells = (cell.format(table, sql.Identifier(f"table_{number}")) for number, table in enumerate(tables))
    return sql.SQL("select {}").format(sql.SQL(", ").join(cells))


def _frame(text: str, columns: Mapping[str, Any]) -> pl.DataFrame:
    return pl.read_json(text.encode(), schema=columns)
