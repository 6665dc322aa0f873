"""Connected components by randomised contraction, which takes a few joins even along a long chain."""

from itertools import count

from pyspark.sql import DataFrame
from pyspark.sql import functions as f

from onefold.spark.tables import SparkTables


def components(tables: SparkTables, pairs: DataFrame) -> DataFrame:
    """A `component` for each `record_key` that is at an end of the pairs.

    In each round, a node takes the name of its neighbour with the lowest hash. Nodes of one name become one.
    """
    edges = pairs.select(f.col("left_record").alias("node"), f.col("right_record").alias("other"))
    edges, rounds = edges.union(edges.select("other", "node")), list[DataFrame]()
    for turn in count():
        near = edges.union(edges.select("node", "node"))
        names = near.groupBy("node").agg(f.min_by("other", f.xxhash64("other", f.lit(turn))).alias("name"))
        rounds.append(names := tables.written(names))
        for end in ("node", "other"):
            edges = edges.join(names.toDF(end, "name"), end).withColumn(end, f.col("name")).drop("name")
        edges = tables.written(edges.select("node", "other").where("node != other").distinct())
        if edges.isEmpty():
            break
    # From the smallest graph back to the whole. The round tells apart names that ended in different ones.
    found = rounds[-1].select("node", f.xxhash64("name", f.lit(len(rounds) - 1)).alias("component"))
    for turn, names in reversed(list(enumerate(rounds[:-1]))):
        ended = f.xxhash64("name", f.lit(turn))
        later = names.join(found.toDF("name", "component"), "name", "left")
        found = later.select("node", f.coalesce("component", ended).alias("component"))
    return found.toDF("record_key", "component")
