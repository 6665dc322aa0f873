"""Text as TF-IDF vectors of its character trigrams, which are hashed so that no vocabulary is kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from onefold_ml.arrays import Floats, Integers, glued

GRAMS = 2**20
MIXERS = np.array([0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D], np.uint32)
# Until the data says otherwise, a trigram is in one text in a hundred.
PRIOR_TEXTS = 100
PAIRS_AT_ONCE = 10_000
ALL = -1  # stands for a trigram in the row that counts the texts


def trigrams(texts: pl.Series) -> csr_array:
    """Which each text holds: those of each word with its edges, and those of the words run together."""
    texts = texts.fill_null("")
    spelt = " " + texts.str.replace_all(" ", " \n ", literal=True) + " \n" + glued(texts) + "\n"
    codes = np.frombuffer(spelt.str.join("").item().encode("utf-32-le"), np.uint32)
    rows = np.repeat(np.arange(len(texts), dtype=np.int32), spelt.str.len_chars().to_numpy())[2:]
    letters = codes[:-2], codes[1:-1], codes[2:]
    is_whole = np.all([letter != ord("\n") for letter in letters], axis=0)
    mixed = np.zeros(len(rows), np.uint32)
    for letter, mixer in zip(letters, MIXERS, strict=True):
        mixed = (mixed ^ (mixed >> 15) ^ letter) * mixer
    found = np.ones(is_whole.sum(), bool), (rows[is_whole], (mixed[is_whole] >> 12).astype(np.int32))
    return csr_array(found, shape=(len(texts), GRAMS)).astype(np.float32)


def count_grams(sides: Sequence[pl.DataFrame], fraction: float) -> pl.DataFrame:
    """In how many distinct `texts` each trigram is, so that a name stays rare however many records repeat it.
    Also in how many `records` of the last side, which is a sample of this fraction."""
    texts = pl.concat(column for side in sides for column in side).drop_nulls().unique()
    counts = np.bincount(trigrams(texts).indices, minlength=GRAMS)
    first, *later = map(trigrams, sides[-1])
    records = np.ceil(np.bincount(sum(later, first).indices, minlength=GRAMS) / fraction).astype(int)
    seen = np.flatnonzero(counts)
    return pl.DataFrame(
        {
            "gram": np.append(seen, ALL),
            "texts": np.append(counts[seen], len(texts)),
            "records": np.append(records[seen], 0),
        }
    )


@dataclass(frozen=True)
class Rarity:
    counts: pl.DataFrame  # from count_grams

    @cached_property
    def shares(self) -> Floats:
        """Of the texts that hold each trigram."""
        texts = np.zeros(GRAMS + 1, np.float32)
        texts[self.counts["gram"].to_numpy()] = self.counts["texts"].to_numpy()
        return np.asarray((texts[:GRAMS] + 1) / (texts[ALL] + PRIOR_TEXTS))

    @cached_property
    def holders(self) -> Integers:
        """How many right records each trigram leads to."""
        records = np.zeros(GRAMS + 1, np.int32)
        records[self.counts["gram"].to_numpy()] = self.counts["records"].to_numpy()
        return records[:GRAMS] + 1

    @cached_property
    def ranking(self) -> tuple[Integers, Integers]:
        """The trigrams from the fewest holders to the most, and each one's place among them."""
        by_rank, ranks = np.argsort(self.holders, stable=True).astype(np.int32), np.empty(GRAMS, np.int32)
        ranks[by_rank] = np.arange(GRAMS)
        return by_rank, ranks

    def vectors(self, texts: pl.Series) -> csr_array:
        found = trigrams(texts)
        found.data = 1 - np.log(self.shares[found.indices])
        return found


def lengths(vectors: csr_array) -> Floats:
    return np.asarray(np.sqrt(vectors.power(2).sum(axis=1)))


def products(left: csr_array, right: csr_array, one: Integers, other: Integers) -> Floats:
    """Of each pair of rows."""
    parts = (slice(start, start + PAIRS_AT_ONCE) for start in range(0, max(len(one), 1), PAIRS_AT_ONCE))
    return np.concatenate([left[one[part]].multiply(right[other[part]]).sum(axis=1) for part in parts])


def unit(vectors: csr_array) -> csr_array:
    scaled = vectors.copy()
    scaled.data /= np.repeat(lengths(vectors), np.diff(vectors.indptr))
    return scaled
