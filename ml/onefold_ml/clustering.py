"""Entities from pairs: connected components, then a hierarchical cut within each.

Two groups are judged as wholes. For each aspect, the evidence is the mean likelihood ratio over the pairs
between them that have a value. One member can so supply the date and another the address, whereas a record
with few values cannot chain two groups whose other members conflict.
"""

from collections.abc import Callable

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from onefold_ml.arrays import Floats, Integers, logit, positions
from onefold_ml.model import SAME, Model

CHANGEABLE = 0.2  # the share of one entity's pairs that differ outright
DELEGATES = 6  # of a group, which are compared with all those of a neighbouring group
VAGUE_SAY = 1e-12  # an initial counts only where no pair between the groups has more to say

# For pairs of records: what `Assessment.evidence` gives.
Weigh = Callable[[Integers, Integers], Floats]


def components(count: int, one: Integers, other: Integers) -> Integers:
    graph = coo_array((np.ones(len(one), bool), (one, other)), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1])


class Clustering:
    """Records are numbered in an order that does not depend on the others, and ties go to the lowest."""

    def __init__(self, model: Model, count: int, one: Integers, other: Integers, weigh: Weigh) -> None:
        self.model, self.weigh, self.records = model, weigh, np.arange(count)
        self.edges = pl.DataFrame({"one": np.append(one, other), "other": np.append(other, one)})
        self.weighed, self.evidence = (
            np.zeros(0, np.int64),
            np.zeros((0, 2 * len(model.rates) + 1), np.float32),
        )

    def cut(self, threshold: float) -> tuple[Integers, Floats]:
        """Each record's group, named by a member, and the probability that it belongs there."""
        group: Integers = self.records
        least, edges = logit(np.array(threshold)), self.edges
        while (links := self._links(edges, group, group).filter(pl.col("odds") > least)).height:
            joining, host = _merges(links)
            renamed = self.records.copy()
            renamed[joining] = host
            group = renamed[group]
            # Only a group that has grown, or still has a partner, can find one.
            is_open = np.isin(group, renamed[links["a"].to_numpy()])
            edges = self.edges.filter(is_open[self.edges["one"]] | is_open[self.edges["other"]])
        belief = self._belief(group)
        is_torn = (belief < threshold) & (np.bincount(group)[group] > 1)
        if is_torn.any():
            group = _named_by_member(np.where(is_torn, -1 - self.records, group))
            belief = self._belief(group)
        return group, belief

    def _belief(self, group: Integers) -> Floats:
        """A record belongs with the rest of its group, with a neighbouring group, or with nobody."""
        links = self._links(self.edges, self.records, group, of_records=True)
        record, odds = links["a"].to_numpy(), np.exp(links["odds"].to_numpy().clip(max=50))
        own = np.bincount(record, odds * (links["b"].to_numpy() == group[record]), len(group))
        return np.asarray(
            np.where(np.bincount(group)[group] > 1, own, 1) / (1 + np.bincount(record, odds, len(group)))
        )

    def _links(
        self, edges: pl.DataFrame, a: Integers, b: Integers, *, of_records: bool = False
    ) -> pl.DataFrame:
        """The log odds of one entity, for each group in `a` and each group in `b` that an edge joins."""
        edges = edges.with_columns(a=a[edges["one"]], b=b[edges["other"]])
        edges = edges if of_records else edges.filter(pl.col("a") < pl.col("b"))
        links = edges.group_by("a", "b").len("edges").sort("a", "b").with_row_index("link")
        size_a, size_b = np.bincount(a)[links["a"]], np.bincount(b)[links["b"]]
        size_b = size_b - (of_records & (b[links["a"]] == links["b"].to_numpy()))
        links = links.with_columns(
            size_a=size_a, size_b=size_b, rest=size_a * size_b - links["edges"].to_numpy()
        )
        # Edges are the likely pairs, so pairs of delegates stand for the rest.
        drawn = (
            links.filter(pl.col("rest") > 0)
            .join(_delegates(a, "a", "one"), on="a")
            .join(_delegates(b, "b", "other"), on="b")
            .filter(pl.col("one") != pl.col("other"))
            .join(edges, on=["one", "other"], how="anti")
            .select("link", "one", "other", weight=pl.col("rest") / pl.len().over("link"))
        )
        pairs = (
            edges.join(links, on=["a", "b"]).select("link", "one", "other", weight=pl.lit(1.0)).vstack(drawn)
        )
        link, one, other, weight = (column.to_numpy() for column in pairs.sort("link", "one", "other"))
        odds = self._odds(link, weight, self._evidence(one, other), size_a, size_b)
        return links.select("a", "b", "size_a", "size_b", odds=odds)

    def _odds(
        self, link: Integers, weight: Floats, evidence: Floats, size_a: Integers, size_b: Integers
    ) -> Floats:
        def mean(values: Floats, weight: Floats, missing: float) -> Floats:
            is_known = ~np.isnan(values)
            sums, weights = (
                np.bincount(link[is_known], w[is_known], len(size_a)) for w in (weight * values, weight)
            )
            return np.asarray(np.divide(sums, weights, out=np.full(len(sums), missing), where=weights > 0))

        say = np.where(evidence[:, len(self.model.rates) : -1], VAGUE_SAY, 1)
        bits = {
            (rates.slot, rates.aspect): np.log2(mean(np.exp2(evidence[:, at]), weight * say[:, at], 1.0))
            for at, rates in enumerate(self.model.rates)
        }
        # One record may be mistaken, whereas two groups that each hold to a value are in real conflict,
        # unless it is a value that one entity often changes.
        firmness = np.sqrt(np.minimum(size_a, size_b).clip(max=DELEGATES))
        for key in [(rates.slot, rates.aspect) for rates in self.model.rates if rates.m[-1] < CHANGEABLE]:
            bits[key] = np.where(bits[key] < 0, firmness * bits[key], bits[key])
        odds = self.model.class_odds(bits)
        same = odds.pop(SAME) / (1 + sum(odds.values()))
        return np.asarray(np.log(same) + mean(evidence[:, -1], weight, 0.0))

    def _evidence(self, one: Integers, other: Integers) -> Floats:
        """Each pair is weighed once."""
        packed = np.minimum(one, other).astype(np.int64) << 32 | np.maximum(one, other)
        if len(new := np.unique(packed[positions(self.weighed, packed) < 0])):
            weighed = np.append(self.weighed, new)
            order = np.argsort(weighed, kind="stable")
            self.weighed, self.evidence = (
                weighed[order],
                np.vstack([self.evidence, self.weigh(new >> 32, new & 0xFFFFFFFF)])[order],
            )
        return self.evidence[positions(self.weighed, packed)]


def _delegates(group: Integers, name: str, member: str) -> pl.DataFrame:
    members = pl.DataFrame({name: group, member: np.arange(len(group))})
    return members.filter(pl.int_range(pl.len()).over(name) < DELEGATES)


def _merges(links: pl.DataFrame) -> tuple[Integers, Integers]:
    """Each group goes to its best partner, unless that one is going somewhere better.

    A host takes no more records at once than it has, so that they can judge those that come later.
    """
    swapped = links.select(a="b", b="a", size_a="size_b", size_b="size_a", odds="odds")
    choices = links.vstack(swapped).sort(
        -pl.col("odds").round(4), pl.min_horizontal("a", "b"), pl.max_horizontal("a", "b")
    )
    best = choices.unique("a", keep="first", maintain_order=True)
    mutual = best.join(best.select(a="b", b="a"), on=["a", "b"], how="semi")
    hosts = mutual.filter(
        (pl.col("size_a") > pl.col("size_b"))
        | (pl.col("size_a") == pl.col("size_b")) & (pl.col("a") < pl.col("b"))
    )
    guests = best.filter(pl.col("b").is_in(hosts["a"].implode()))
    guests = guests.filter(pl.col("size_a").cum_sum().over("b") <= pl.col("size_b"))
    return guests["a"].to_numpy(), guests["b"].to_numpy()


def _named_by_member(group: Integers) -> Integers:
    _, first, which = np.unique(group, return_index=True, return_inverse=True)
    return first[which]
