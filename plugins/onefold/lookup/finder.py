"""Normalise, block and score identities against one published state of the stock."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import starmap
from typing import Any

import polars as pl
from psycopg2 import sql

from onefold.comparing import Values
from onefold.config import Config
from onefold.config.layout import sides_of, sources_of
from onefold.errors import OnefoldError
from onefold.lookup import words
from onefold.lookup.indexes import build_indexes
from onefold.lookup.queries import compiled_queries
from onefold.lookup.records import records_query
from onefold.lookup.session import GIVEN, Session, Statement
from onefold.readers.date_style import DateStyle, whole_dates
from onefold.readers.preparing import prepared
from onefold.scoring import ENDS, scored
from onefold.warehouse import models
from onefold.warehouse.blocking import plan_in_use
from onefold.warehouse.database import Database
from onefold.warehouse.files import stored_files
from onefold.warehouse.identity import column_of, prepared_column
from onefold.warehouse.lines import field_columns
from onefold.warehouse.pairs import PairReader, value_columns
from onefold_ml.rivals import is_local

FEW = 200  # identities; more are normalised sooner by joining whole tables
MOST_PAIRS = 500_000  # in memory at once
TOO_VAGUE = "Too vague to search: give more fields, or check that those given can be read."
TOO_COMMON = "Too common to search: too many records share these values. Give another field."
SOUGHT = "sought as (select * from json_populate_recordset(null::{work}.left_keys, {given}::json))"
WITH_ENTITY = """select found.*, entity_id from ({records}) as found
    left join {results}.entities using (record_id, source)"""
DEATH = {"death_date": pl.Date, "death_place_code": pl.String, "death_act": pl.String}

Identity = Mapping[str, str]
Styles = frozenset[tuple[str, str]]  # how each reading writes its dates


class Finder:
    def __init__(self, database: Database, config: Config, state: Any) -> None:
        self.config, self.state, (self.left, self.right) = config, state, sides_of(config)
        self.queries, plan = compiled_queries(database, config, state.reading), plan_in_use(database, config)
        build_indexes(database, config, plan)
        self.version = models.versions(database)[state.model_version]
        self.reader = PairReader(database, config, self.version.sampled)
        self.words = (
            words.WordSearch(database, config, plan, self.reader.comparer.rarity)
            if plan.reads_words
            else None
        )
        self.sought = words.SOUGHT if self.words else SOUGHT
        lefts = {source.name: source for source in sources_of(config) if source.side == "left"}
        self.source = lefts[config.source_names[0]]  # whose `date_order` is followed
        self.profiles = [
            (lefts[f.source], f.profile) for f in stored_files(database) if f.in_use and f.source in lefts
        ]
        self.typed = replace(self.left, inputs=tuple(replace(i, header=i.label) for i in self.left.inputs))
        types = dict.fromkeys(given.field.type.model for given in self.left.inputs)
        self.value_columns = {name: value_columns(database, name) for name in types}
        self.pair_columns = database.frame(
            "select *, 0::bigint as right_hash from {work}.candidate_pairs limit 0"
        ).schema
        self.normalising: dict[Styles, Statement] = {}
        self.blocking = self._blocking(database)
        self.hopeless = Statement(database, database.compose(
            f"""with {self.sought}, formed as ({{signatures}})
            select array(select left_record from formed where is_common) as common,
                array(select left_record from formed where not is_common) as usable""",
            given=GIVEN, signatures=self.queries["sought_signatures"],
        ))  # fmt: skip
        records = records_query(database, self.right, GIVEN)
        if config.dedupe:
            records = database.compose(WITH_ENTITY, records=records)
        self.records = Statement(database, _as_json(database.compose("({records})", records=records)))

    def date_styles(self, identities: Sequence[Identity]) -> Styles:
        """As configured, or as they show, or as all the left files that show an order have it."""
        styles = {}
        for reading, labels in self.typed.dates.items():
            rows = pl.DataFrame({label: [one.get(label, "") for one in identities] for label in labels})
            (shown := DateStyle()).add(whole_dates(rows, labels))
            usual = {
                profile.date_style(source.dates[reading]).known_order(source.source.date_order)
                for source, profile in self.profiles
                if reading in source.dates
            } - {None}
            order = self.source.source.date_order
            if not shown.order(order):
                if shown.is_mixed or len(usual) != 1:
                    raise OnefoldError(
                        f"Nothing was searched: the dates in '{labels[0]}' {shown.doubt()}. "
                        "Write them as 1950-12-31 or 31 Dec 1950."
                    )
                (order,) = usual
            styles[reading] = shown.name(order)
        return frozenset(styles.items())

    def find(
        self,
        session: Session,
        identities: Sequence[Identity],
        first: int,
        styles: Styles,
        limit: int,
    ) -> pl.DataFrame:
        """`first` is the number of the first identity's row."""
        if styles not in self.normalising:
            self.normalising[styles] = self._normalising(session.database, styles)
        cells = enumerate(self._prepared(identities), first)
        lines = json.dumps([{"row": row, "cells": one} for row, one in cells])
        keys, *lefts = session.ask(self.normalising[styles], lines, in_bulk=len(identities) > FEW)
        values, worded = self._values("left", lefts), set[int]()
        if self.words:
            keys, worded = self.words.with_listed(session.database, keys, values, lefts[-1])
        proposed, *rights = session.ask(self.blocking, keys)
        pairs = _frame(proposed, self.pair_columns).sort(ENDS)
        if pairs.height > MOST_PAIRS:
            if not (half := len(identities) // 2):
                raise OnefoldError(f"Identity {first + 1}: {TOO_COMMON}")
            halves = (identities[:half], first), (identities[half:], first + half)
            return pl.concat(self.find(session, *one, styles, limit) for one in halves)
        found = self._described(session, self._scored(pairs, values | self._values("right", rights)), limit)
        if unanswered := set(range(first, first + len(identities))).difference(pairs["left_record"]):
            formed = session.ask(self.hopeless, keys)
            common = set(formed.common)
            unsearched = unanswered.difference(formed.usable, worded - common)
            notes = pl.DataFrame(
                [(row, TOO_COMMON if row in common else TOO_VAGUE) for row in unsearched],
                {"row": pl.Int64, "note": pl.String},
                orient="row",
            )
            found = pl.concat([found, notes], how="diagonal").sort("row", "rank")
        return found

    def _prepared(self, identities: Sequence[Identity]) -> Sequence[Identity]:
        """With what the load's Python steps make of their values, which most searches have no need of."""
        has_steps = self.source.source.nir or any(given.field.type.step for given in self.left.inputs)
        if not has_steps and all(value.isascii() for one in identities for value in one.values()):
            return identities
        columns = {one.label: [row.get(one.label, "") for row in identities] for one in self.left.inputs}
        changed = prepared(self.typed, pl.DataFrame(columns))
        cells = {prepared_column(*key).string: values.to_list() for key, values in changed.items()}
        return [{**one, **{name: cells[name][at] for name in cells}} for at, one in enumerate(identities)]

    def _values(self, side: str, texts: Sequence[str]) -> dict[tuple[str, str], pl.DataFrame]:
        types = zip(self.value_columns.items(), texts, strict=False)
        return {(side, name): _frame(text, columns) for (name, columns), text in types}

    def _scored(self, pairs: pl.DataFrame, values: Values) -> pl.DataFrame:
        """Identities never compete for a record, so that none depends on the others in its file."""
        apart = pairs if is_local(self.config.rivalry) else pairs.with_columns(right_record=pl.row_index())
        found = self.reader.findings(pairs, values), self.reader.contradictions(pairs, values)
        rows = scored(self.config, self.version.model, apart, *found, True)
        return rows.with_columns(pairs["right_record"], pairs["right_hash"])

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
        entity = {"entity_id": pl.Int64} if self.config.dedupe else {}
        known_by = {"record_key": pl.Int64, "source": pl.String, "record_id": pl.String}
        records = _frame(text, {**known_by, **entity, **DEATH, "given": given})
        best = best.join(records, left_on="right_record", right_on="record_key", maintain_order="left")
        return best.select(
            pl.col("left_record").alias("row"), "rank", pl.col("source").alias("right_source"),
            pl.col("record_id").alias("right_id"), *entity, "score", "decision", "decided_by", *DEATH,
            pl.col("given").alias("right_values"), "weights", "agreement", note=pl.lit(None, pl.String),
        )  # fmt: skip

    def _normalising(self, database: Database, styles: Styles) -> Statement:
        """From identities to their keys, their values of each type, and what their words propose."""
        side = self.typed
        cell = """coalesce(cells ->> {label}, '') collate "C" as {column}"""
        cells = [database.compose(cell, label=label, column=column_of(label)) for label in side.labelled]
        parts = dict.fromkeys((one.reading, one.part) for one in side.inputs)
        cell = """(cells ->> {label}) collate "C" as {column}"""
        cells += [database.compose(cell, label=c.string, column=c) for c in starmap(prepared_column, parts)]
        columns = field_columns(side, side.inputs, dict(styles), parts, {})
        outputs = ["left_keys", *(f"{name}_values" for name in self.value_columns)]
        outputs += ["sought_by_words"] if self.words else []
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
            f"with {self.sought}, pairs as ({{candidates}} limit {MOST_PAIRS + 1}) {{outputs}}",
            given=GIVEN, candidates=self.queries["sought_candidates"], outputs=_as_json(*outputs),
        ))  # fmt: skip


def _as_json(*tables: sql.Composable) -> sql.Composable:
    """One row with a cell for each table, which spares a round trip for each."""
    cell = sql.SQL("(select coalesce(json_agg(found), '[]')::text from {} as found) as {}")
    cells = (cell.format(table, sql.Identifier(f"table_{number}")) for number, table in enumerate(tables))
    return sql.SQL("select {}").format(sql.SQL(", ").join(cells))


def _frame(text: str, columns: Mapping[str, Any]) -> pl.DataFrame:
    return pl.read_json(text.encode(), schema=columns)
