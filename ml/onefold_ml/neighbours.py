"""The most similar texts of each record, by the part of the cosine that their rarest grams make."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array, csr_matrix
from sparse_dot_topn import sp_matmul_topn

from onefold_ml.arrays import Floats, Integers
from onefold_ml.grams import GRAMS, Rarity, unit

LEAST_PRODUCT = 0.02
LATER_FIELD = 0.5  # the first text field is usually the name, and the others describe it
DEPTH = 2.5  # times the reach of a search: a gram among one text's rarest may come later in the other
# A record's weights grow by up to this share, according to its key. That settles ties in any order of rows.
NUDGE = 1e-6
SHELF = 64  # grams whose postings are stored together
POSTING = np.dtype([("position", "<i4"), ("weight", "<f2"), ("on_shelf", "u1")])
RIVALS_AT_ONCE = 200


def record_vectors(fields: Iterable[csr_array]) -> csr_array:
    """One vector for all of a record's texts, so that words meet whichever field holds them."""
    first, *later = map(unit, fields)
    return unit(sum((LATER_FIELD * vectors for vectors in later), first)) if later else first


def rarest(vectors: csr_array, rarity: Rarity, reach: float) -> csr_array:
    """Of each vector, as many of its rarest grams as lead to `reach` records in all."""
    by_rank, ranks = rarity.ranking
    ranked = csr_array((vectors.data.copy(), ranks[vectors.indices], vectors.indptr), vectors.shape)
    ranked.sort_indices()
    grams, spent = by_rank[ranked.indices], np.zeros(ranked.nnz + 1, np.int64)
    np.cumsum(rarity.holders[grams], out=spent[1:])
    is_kept = spent[1:] - np.repeat(spent[ranked.indptr[:-1]], np.diff(ranked.indptr)) <= reach
    weights = ranked.data[is_kept].astype(POSTING["weight"]).astype(float)
    starts = np.append(0, np.cumsum(is_kept))[ranked.indptr].astype(np.int32)
    return csr_array((weights, grams[is_kept], starts), vectors.shape)


def packed(probes: csr_array, first_position: int) -> Iterator[tuple[int, bytes]]:
    """Each shelf, with its postings."""
    by_gram = probes.tocsc()
    postings, starts = np.empty(by_gram.nnz, POSTING), by_gram.indptr[::SHELF]
    postings["position"], postings["weight"] = by_gram.indices + first_position, by_gram.data
    postings["on_shelf"] = np.repeat(np.arange(GRAMS) % SHELF, np.diff(by_gram.indptr))
    for shelf in np.flatnonzero(np.diff(starts)):
        yield int(shelf), postings[starts[shelf] : starts[shelf + 1]].tobytes()


@dataclass(frozen=True)
class Index:
    weights: csr_matrix  # a row for each gram, a column for each position
    records: pl.DataFrame  # by position: `record_key`, null once it has gone; `id_hash`; `floor`

    @classmethod
    def unpacked(cls, rows: Sequence[tuple[int, bytes]], records: pl.DataFrame) -> Index:
        postings = np.frombuffer(b"".join(blob for _, blob in rows), POSTING)
        firsts = np.array([SHELF * shelf for shelf, _ in rows], np.int32)
        grams = np.repeat(firsts, [len(blob) // POSTING.itemsize for _, blob in rows]) + postings["on_shelf"]
        scale = (1 + NUDGE * (records["record_key"] / 2.0**63)).fill_null(0).to_numpy()
        position: Integers = postings["position"]
        weight: Floats = postings["weight"]
        found = weight * scale[position], (grams, position)
        return cls(csr_matrix(found, (GRAMS, records.height)), records)

    def nearest(self, probes: csr_array, count: int, threads: int) -> pl.DataFrame:
        """For each `row` of the probes, the records with the highest `product`."""
        used, columns = np.unique(probes.indices, return_inverse=True)  # the product copies what it is given
        narrow = csr_matrix((probes.data, columns, probes.indptr), (probes.shape[0], len(used)))
        found = sp_matmul_topn(narrow, self.weights[used], count, LEAST_PRODUCT, n_threads=threads)
        return self.records.gather(found.indices[: found.nnz]).with_columns(
            row=np.repeat(np.arange(probes.shape[0]), np.diff(found.indptr)), product=found.data[: found.nnz]
        )

    def challenged_by(self, probes: csr_array) -> pl.Series:
        """The records among whose neighbours one of these may belong."""
        floors = self.records["floor"].to_numpy() * (1 - 10 * NUDGE)
        is_challenged = np.zeros(self.records.height, bool)
        for start in range(0, probes.shape[0], RIVALS_AT_ONCE):
            found = csr_matrix(probes[start : start + RIVALS_AT_ONCE]) @ self.weights
            is_challenged[found.indices[found.data >= floors[found.indices]]] = True
        return self.records["record_key"].filter(is_challenged).drop_nulls()
