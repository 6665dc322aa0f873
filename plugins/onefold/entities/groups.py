"""Verdicts applied to the model's clusters. Records are known by their `id_hash`."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, combinations

import polars as pl

Edge = tuple[int, int]


class _Groups:
    """Disjoint sets that refuse to bring together two records that must stay apart."""

    def __init__(self, records: Iterable[int], apart: Iterable[Edge]) -> None:
        self.of = {record: {record} for record in records}
        self.foes = defaultdict[int, set[int]](set)
        for one, other in apart:
            self.foes[one].add(other)
            self.foes[other].add(one)

    def join(self, one: int, other: int) -> None:
        small, large = sorted((self.of[one], self.of[other]), key=len)
        if small is not large and all(large.isdisjoint(self.foes[record]) for record in small):
            large |= small
            self.of |= dict.fromkeys(small, large)


def grouped(
    members: pl.DataFrame, same: list[Edge], different: list[Edge], pairs: list[Edge]
) -> pl.DataFrame:
    """Adds `group` and `confidence` to rows of `id_hash`, `cluster` and `model_confidence`.

    Kruskal's algorithm: `same` comes latest first, and then those of `pairs` within a cluster, best first.
    """
    is_judged = pl.col("id_hash").is_in(list(chain(*same, *different))).any().over("cluster")
    judged = members.filter(is_judged).sort("id_hash")
    groups = _Groups(judged["id_hash"], different)
    clusters = dict(judged.select("id_hash", "cluster").iter_rows())
    within = (
        (one, other) for one, other in pairs if one in clusters and clusters[one] == clusters.get(other)
    )
    for edge in chain(same, within):
        groups.join(*edge)
    # A cluster's pairs need not connect what is left of it.
    for cluster in judged.group_by("cluster").agg("id_hash").sort("cluster")["id_hash"].to_list():
        for edge in combinations({id(groups.of[record]): record for record in cluster}.values(), 2):
            groups.join(*edge)

    vouched = [record for one, other in same if other in groups.of[one] for record in (one, other)]
    names = {record: min(group) for record, group in groups.of.items()}
    record = pl.col("id_hash")
    members = members.with_columns(
        group=record.replace_strict(names, default=record.min().over("cluster"), return_dtype=pl.Int64)
    )
    is_split_off = pl.col("group").is_unique() & pl.col("cluster").is_duplicated()
    return members.with_columns(
        confidence=pl.when(record.is_in(vouched) | is_split_off).then(1.0).otherwise("model_confidence")
    )
