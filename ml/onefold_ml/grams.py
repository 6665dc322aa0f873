"""Text as TF-IDF vectors of its character n-grams, which are hashed so that no vocabulary is kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from onefold_ml.arrays import Floats, Integers, glued

GRAMS = 2**20
MIXERS = np.array([0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D], np.uint32)
# Until the data says otherwise, a trigram is in one text in a hundred.
PRIOR_TEXTS = 100
COMPARED = 3  # letters in the grams by which texts are compared
ALL = -1  # stands for a gram in the row of totals


def grams(texts: pl.Series, size: int = COMPARED) -> csr_array:
    """Which each text holds: those of each word with its edges, and those of the words run together."""
    texts = texts.fill_null("")
    spelt = " " + texts.str.replace_all(" ", " \n ", literal=True) + " \n" + glued(texts) + "\n"
    codes = np.frombuffer(spelt.str.join("").item().encode("utf-32-le"), np.uint32)
    rows = np.repeat(np.arange(len(texts), dtype=np.int32), spelt.str.len_chars().to_numpy())[size - 1 :]
    letters = [codes[start : start + len(rows)] for start in range(size)]
    is_whole = np.all([letter != ord("\n") for letter in letters], axis=0)
    mixed = np.zeros(len(rows), np.uint32)
    for letter, mixer in zip(letters, cycle(MIXERS)):
        mixed = (mixed ^ (mixed >> 15) ^ letter) * mixer
    found = np.ones(is_whole.sum(), bool), (rows[is_whole], (mixed[is_whole] >> 12).astype(np.int32))
    return csr_array(found, shape=(len(texts), GRAMS)).astype(np.float32)


def count_grams(sides: Sequence[pl.DataFrame], fraction: float, indexed: int = COMPARED) -> pl.DataFrame:
    """In how many distinct `texts` each trigram is, so that a name stays rare however many records repeat it.
    Also in how many `records` of the last side, a sample of this fraction, each gram of the index is."""
    texts = pl.concat(column for side in sides for column in side).drop_nulls().unique()
    counts = np.bincount(grams(texts).indices, minlength=GRAMS)
    first, *later = (grams(column, indexed) for column in sides[-1])
    records = np.bincount(sum(later, first).indices, minlength=GRAMS)
    seen = np.flatnonzero(counts + records)
    return pl.DataFrame(
        {
            "gram": np.append(seen, ALL),
            "texts": np.append(counts[seen], len(texts)),
            "records": np.ceil(np.append(records[seen], sides[-1].height) / fraction).astype(int),
        }
    )


@dataclass(frozen=True)
class Rarity:
    counts: pl.DataFrame  # from count_grams

    @cached_property
    def weights(self) -> Floats:
        """Of each trigram."""
        return _inverse_frequency(self._counted("texts"))

    @cached_property
    def index_weights(self) -> Floats:
        return _inverse_frequency(self._counted("records"))

    @cached_property
    def holders(self) -> Integers:
        """How many right records each gram of the index leads to."""
        return self._counted("records")[:GRAMS] + 1

    @cached_property
    def ranking(self) -> tuple[Integers, Integers]:
        """The grams from the fewest holders to the most, and each one's place among them."""
        by_rank, ranks = np.argsort(self.holders, stable=True).astype(np.int32), np.empty(GRAMS, np.int32)
        ranks[by_rank] = np.arange(GRAMS)
        return by_rank, ranks

    def vectors(self, texts: pl.Series) -> csr_array:
        return _weighted(grams(texts), self.weights)

    def index_vectors(self, texts: pl.Series, size: int) -> csr_array:
        return _weighted(grams(texts, size), self.index_weights)

    def _counted(self, column: str) -> Integers:
        counts = np.zeros(GRAMS + 1, np.int32)
        counts[self.counts["gram"].to_numpy()] = self.counts[column].to_numpy()
        return counts


def _inverse_frequency(counts: Integers) -> Floats:
    return np.asarray(1 - np.log((counts[:GRAMS] + 1) / (counts[ALL] + PRIOR_TEXTS)), np.float32)


def _weighted(found: csr_array, weights: Floats) -> csr_array:
    found.data = weights[found.indices]
    return found


def lengths(vectors: csr_array) -> Floats:
    return np.asarray(np.sqrt(vectors.power(2).sum(axis=1)))


def unit(vectors: csr_array) -> csr_array:
    scaled = vectors.copy()
    scaled.data /= np.repeat(lengths(vectors), np.diff(vectors.indptr))
    return scaled
