"""Score the candidate pairs on the executors. Each partition holds all the rivals of its pairs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import polars as pl
from psycopg2 import sql
from pyspark.sql import DataFrame
from pyspark.sql import functions as f

from onefold.comparing import Batch, Comparer
from onefold.scoring import ENDS
from onefold.spark import partitions
from onefold.spark.components import components
from onefold.spark.engine import SparkEngine
from onefold.spark.extract import hand_over
from onefold.spark.frames import by_partition, from_arrow
from onefold.spark.tables import SparkTables
from onefold.warehouse.pairs import is_compared
from onefold.warehouse.runs import Run
from onefold.warehouse.scorer import Scorer
from onefold_ml.model import Model
from onefold_ml.rivals import is_local

ROWS_PER_PARTITION = 250_000
PAIR = "left_record bigint, right_record bigint"
SCORED = f"{PAIR}, score double, decision string, decided_by string, weights string, agreement string"

Step = Callable[[Comparer, Model, pl.DataFrame], pl.DataFrame]


class SparkScorer(Scorer):
    tables: SparkTables

    def __init__(self, run: Run, sampled: Sequence[float]) -> None:
        super().__init__(run, sampled)
        assert isinstance(run.engine, SparkEngine)
        self.engine, self.tables = run.engine, run.engine.tables

    def parts(self, table: sql.Composable) -> Iterator[Batch]:
        """On the driver, where a fit takes the first."""
        for part in range(parts := self.count_parts(table)):
            pairs = self.tables.query("{part}", part=self.part(table, part, parts))
            yield partitions.compared(self.comparer, from_arrow(self._with_both_values(pairs).toArrow()))[0]

    def store(self, model: Model, batches: Iterable[Batch]) -> None:
        tables, config = self.tables, self.comparer.config
        self.shared = tables.spark.sparkContext.broadcast((replace(self.comparer), model))
        judged = tables.read("work", "judged_pairs").withColumn("is_judged", f.lit(True))
        pairs = tables.read("work", "candidate_pairs")
        count, together = pairs.count(), "left_record"
        pairs = pairs.join(judged, ENDS, "left").fillna(False, "is_judged")
        if not is_local(config.rivalry):
            kept = self._each(self._with_both_values(pairs), count, together, partitions.contenders, PAIR)
            count = (kept := tables.written(kept)).count()
            pairs = pairs.join(kept, ENDS).join(self._components(kept, count, "left_record"), "left_record")
            together = "component"
        columns = f"{SCORED}, evidence array<float>"
        found = self._each(self._with_both_values(pairs), count, together, partitions.scores, columns)
        found.write.parquet(directory := tables.new_directory("scored_pairs"))
        tables.attach("work", "scored_pairs", directory, found.drop("evidence"))
        if config.dedupe:
            edges = tables.spark.read.parquet(directory).select(*ENDS, "evidence").dropna()
            tables.replace("work", "clusters", self._clusters(edges))
        hand_over(self.engine)

    def _clusters(self, edges: DataFrame) -> DataFrame:
        count = 2 * edges.count()  # with their records
        placed = self._components(edges, count, "record_key")
        keys = self.tables.read("work", "left_keys").select("record_key", "id_hash", *self._readings("left"))
        records = self._with_values(keys.join(placed, "record_key"), self._readings("left"))
        edges = edges.join(placed.toDF("left_record", "component"), "left_record")
        columns = "record_key bigint, cluster bigint, confidence float"
        return self._each(records.unionByName(edges, True), count, "component", partitions.clusters, columns)

    def _components(self, pairs: DataFrame, rows: int, key: str) -> DataFrame:
        """What fits one partition need not be taken apart."""
        if rows > ROWS_PER_PARTITION:
            return self.tables.written(components(self.tables, pairs)).toDF(key, "component")
        return pairs.select(f.explode(f.array(*ENDS)).alias(key), f.lit(0).alias("component")).distinct()

    def _each(self, rows: DataFrame, count: int, together: str, step: Step, columns: str) -> DataFrame:
        shared = self.shared
        rows = rows.repartition(self.tables.partitions(count, ROWS_PER_PARTITION), together)
        return by_partition(rows, lambda part: step(shared.value[0], shared.value[1], part), columns)

    def _with_both_values(self, pairs: DataFrame) -> DataFrame:
        """By way of the records, so that the wide rows are shuffled twice and not once for each field."""
        found = pairs
        for end in ("right", "left"):
            types = {f"{end}_{reading}": kind for reading, kind in self._readings(end).items()}
            records = self._with_values(pairs.select(f"{end}_record", *types).distinct(), types)
            found = found.join(records.drop(*types), f"{end}_record")
        return found

    def _with_values(self, rows: DataFrame, types: dict[str, str]) -> DataFrame:
        """`types` are those of the columns that hold value ids."""
        for column, type_name in types.items():
            values = self.tables.read("work", f"{type_name}_values")
            value = f.struct(*filter(is_compared, values.columns))
            named = values.select("value_id", value).toDF(column, partitions.value_column(column, type_name))
            rows = rows.join(named, column, "left")
        return rows

    def _readings(self, end: str) -> dict[str, str]:
        (side,) = (side for side in self.comparer.sides if side.side == end)
        return {given.reading: given.field.type.model for given in side.inputs}
