"""Entities from pairs: connected components, then a hierarchical cut within each.

Two groups are judged as wholes. For each aspect, the evidence is the mean likelihood ratio over the pairs
between them that have a value. One member can so supply the date and another the address, whereas a record
with few values cannot chain two groups whose other members conflict.
"""

from collections.abc import Callable

import numpy as np
import polars as pl
import scipy  # which imports `sparse` on its first use

from onefold_ml.arrays import Floats, Integers, logit, positions
from onefold_ml.model import SAME, Model

CHANGEABLE = 0.2  # the share of one entity's pairs that differ outright
DELEGATES = 6  # of a group, which are compared with all those of a neighbouring group
VAGUE_SAY = 1e-12  # an initial counts only where no pair between the groups has more to say

# For pairs of records: what `Assessment.evidence` gives.
Weigh = Callable[[Integers, Integers], Floats]


def components(count: int, one: Integers, other: Integers) -> Integers:
    graph = scipy.sparse.coo_array((np.ones(len(one), bool), (one, other)), shape=(count, count))
    return np.asarray(scipy.sparse.csgraph.connected_components(graph, directed=False)[1])


class Clustering:
    """Records are numbered in an order that does not depend on the others, and ties go to the lowest."""

    def __init__(
        self, model: Model, count: int, one: Integers, other: Integers, evidence: Floats, weigh: Weigh
    ) -> None:
        """`evidence` is that of the edges. `weigh` gives it for other pairs."""
        self.model, self.weigh, self.records = model, weigh, np.arange(count)
        order = np.argsort(packed := _packed(one, other))
        one, other, self.weighed, self.rows = one[order], other[order], packed[order], np.arange(len(one))
        self.edges = np.array([np.append(one, other), np.append(other, one), np.tile(self.rows, 2)])
        self.terms = _terms(evidence[order])  # a row for each edge, and then for each pair that is drawn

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
            edges = self.edges[:, is_open[self.edges[0]] | is_open[self.edges[1]]]
        belief = self._belief(self.edges, group)
        is_torn = (belief < threshold) & (np.bincount(group)[group] > 1)
        if is_torn.any():
            is_reached = np.isin(group, group[is_torn])
            one, other, _ = self.edges
            is_reached[one[is_reached[other]]] = True
            group = _named_by_member(np.where(is_torn, -1 - self.records, group))
            anew = self._belief(self.edges.compress(is_reached[one], axis=1), group)
            belief = np.where(is_reached, anew, belief)
        return group, belief

    def _belief(self, edges: Integers, group: Integers) -> Floats:
        """A record belongs with the rest of its group, with a neighbouring group, or with nobody."""
        links = self._links(edges, self.records, group, of_records=True)
        record, odds = links["a"].to_numpy(), np.exp(links["odds"].to_numpy().clip(max=50))
        own = np.bincount(record, odds * (links["b"].to_numpy() == group[record]), len(group))
        return np.asarray(
            np.where(np.bincount(group)[group] > 1, own, 1) / (1 + np.bincount(record, odds, len(group)))
        )

    def _links(self, edges: Integers, a: Integers, b: Integers, *, of_records: bool = False) -> pl.DataFrame:
        """The log odds of one entity, for each group in `a` and each group in `b` that an edge joins."""
        one, other, row = edges
        if not of_records:
            one, other, row = edges.compress(a[one] < b[other], axis=1)
        packed, link, count = np.unique(a[one] << 32 | b[other], return_inverse=True, return_counts=True)
        of_a, of_b = packed >> 32, packed & 0xFFFFFFFF
        size_a, size_b = np.bincount(a)[of_a], np.bincount(b)[of_b] - (of_records & (b[of_a] == of_b))
        links = pl.DataFrame({"a": of_a, "b": of_b, "size_a": size_a, "size_b": size_b})
        # Edges are the likely pairs, so pairs of delegates stand for the rest.
        rest = size_a * size_b - count
        drawn_link, drawn_row = self._drawn(links.with_row_index("link").filter(rest > 0), a, b)
        weight = np.append(np.ones(len(link)), rest[drawn_link] / np.bincount(drawn_link)[drawn_link])
        cells = np.append(link, drawn_link), np.append(row, drawn_row)
        pairs = scipy.sparse.csr_array((weight, cells), shape=(links.height, len(self.terms)))
        return links.with_columns(odds=self._odds((pairs @ self.terms).T, np.minimum(size_a, size_b)))

    def _odds(self, sums: Floats, smaller_size: Integers) -> Floats:
        ratios, says = np.split(sums[:-2], 2)
        # One record may be mistaken, whereas two groups that each hold to a value are in real conflict,
        # unless it is a value that one entity often changes.
        firmness, weights = np.sqrt(smaller_size.clip(max=DELEGATES)), {}
        for rates, ratio, say in zip(self.model.rates, ratios, says, strict=True):
            bits = np.log2(np.divide(ratio, say, out=np.ones(len(say)), where=say > 0))
            is_firm = (bits < 0) & (rates.m[-1] < CHANGEABLE)
            weights[rates.slot, rates.aspect] = np.where(is_firm, firmness * bits, bits)
        odds = self.model.class_odds(weights)
        return np.asarray(np.log(odds.pop(SAME) / (1 + sum(odds.values()))) + sums[-2] / sums[-1])

    def _drawn(self, links: pl.DataFrame, a: Integers, b: Integers) -> tuple[Integers, Integers]:
        """The link and the row of `terms` of each pair of delegates that is no edge. Each is weighed once."""
        pairs = links.join(_delegates(a, links["a"], "one"), on="a")
        pairs = pairs.join(_delegates(b, links["b"], "other"), on="b").filter(
            pl.col("one") != pl.col("other")
        )
        packed = _packed(pairs["one"].to_numpy(), pairs["other"].to_numpy())
        wanted, which = np.unique(packed, return_inverse=True)
        if len(new := wanted[positions(self.weighed, wanted) < 0]):
            at = np.searchsorted(self.weighed, new)
            self.rows = np.insert(self.rows, at, len(self.terms) + np.arange(len(new)))
            self.weighed = np.insert(self.weighed, at, new)
            self.terms = np.vstack([self.terms, _terms(self.weigh(new >> 32, new & 0xFFFFFFFF))])
        row = self.rows[positions(self.weighed, wanted)][which]
        is_drawn = row >= self.edges.shape[1] // 2
        return pairs["link"].to_numpy()[is_drawn], row[is_drawn]


def _packed(one: Integers, other: Integers) -> Integers:
    return np.asarray(np.minimum(one, other).astype(np.int64) << 32 | np.maximum(one, other))


def _terms(evidence: Floats) -> Floats:
    """What a pair adds to a link: each aspect's likelihood ratio by its say; each say; the shift; and 1."""
    bits, fits_many = np.split(evidence[:, :-1], 2, axis=1)
    say = np.where(np.isnan(bits), 0, np.where(fits_many, VAGUE_SAY, 1))
    return np.column_stack([say * np.exp2(np.nan_to_num(bits)), say, evidence[:, -1], np.ones(len(say))])


def _delegates(group: Integers, wanted: pl.Series, member: str) -> pl.DataFrame:
    records = np.flatnonzero(np.isin(group, wanted.to_numpy()))
    members = pl.DataFrame({wanted.name: group[records], member: records})
    return members.group_by(wanted.name).head(DELEGATES)


def _merges(links: pl.DataFrame) -> tuple[Integers, Integers]:
    """Each group goes to its best partner, unless that one is going somewhere better.

    A host takes no more records at once than it has, so that they can judge those that come later.
    """
    swapped = links.select(a="b", b="a", size_a="size_b", size_b="size_a", odds="odds")
    odds = pl.col("odds").round(4)
    choices = links.vstack(swapped).filter(odds == odds.max().over("a"))
    choices = choices.sort(-odds, pl.min_horizontal("a", "b"), pl.max_horizontal("a", "b"))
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
