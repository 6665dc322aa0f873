"""Text as TF-IDF vectors of its character n-grams, which are hashed so that no vocabulary is kept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle

import numpy as np
import polars as pl
import scipy  # which imports `sparse` on its first use, and many jobs have no text

from onefold_ml.arrays import Floats, Integers

GRAMS = 2**20
MIXERS = np.array([0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D], np.uint32)
# Until the data says otherwise, a trigram is in one text in a hundred.
PRIOR_TEXTS = 100
ALL = -1  # stands for a gram in the row of totals
PAIRED_WORDS, END = 8, 4  # how many open a text, and the letters of each that count

type Terms = Callable[[pl.Series], scipy.sparse.csr_array]  # what an index is made of


def grams(texts: pl.Series) -> scipy.sparse.csr_array:
    """The trigrams of each word with its edges, and those of the words run together."""
    return _held(len(texts), *_grams(texts, 3))


def selective_terms(texts: pl.Series) -> scipy.sparse.csr_array:
    """Among many records every trigram is common, and so are most words, whereas two words lead to a few.

    So the opening words are taken in twos, by their heads and by their tails, since a slip spares one end.
    Half of the grams of five letters serve the rest of the text, and words that are run together.
    """
    rows, found = _grams(texts, 5)
    terms = [(rows[is_kept := found >> 12 & 1 == 0], found[is_kept])]
    opening = texts.fill_null("").str.split(" ").list.head(PAIRED_WORDS)
    words = opening.explode()
    rows = np.repeat(np.arange(len(texts), dtype=np.int32), opening.list.len().to_numpy())
    for ends in (words.str.head(END).str.pad_end(END + 1), words.str.tail(END).str.pad_start(END + 1)):
        mixed = _mixed(_codes(ends).reshape(-1, END + 1).T)
        for step in range(1, PAIRED_WORDS):
            are_together = rows[step:] == rows[:-step]
            terms.append((rows[step:][are_together], (mixed[step:] + mixed[:-step])[are_together]))
    return _held(len(texts), *map(np.concatenate, zip(*terms, strict=True)))


def _grams(texts: pl.Series, size: int) -> tuple[Integers, Integers]:
    """The row and the hash of each."""
    text = pl.first().fill_null("")
    spelt = pl.concat_str(
        pl.lit(" "), text.str.replace_all(" ", " \n ", literal=True),
        pl.lit(" \n"), text.str.replace_all(" ", "", literal=True), pl.lit("\n"),
    )  # fmt: skip
    texts, sizes = texts.to_frame().select(texts=spelt).with_columns(sizes=pl.first().str.len_chars())
    codes = _codes(texts)
    rows = np.repeat(np.arange(len(texts), dtype=np.int32), sizes.to_numpy())[size - 1 :]
    letters = [codes[start : start + len(rows)] for start in range(size)]
    is_whole = np.all([letter != ord("\n") for letter in letters], axis=0)
    return rows[is_whole], _mixed(letters)[is_whole]


def _codes(texts: pl.Series) -> Integers:
    return np.frombuffer(texts.str.join("").item().encode("utf-32-le"), np.uint32)


def _mixed(letters: Sequence[Integers] | Integers) -> Integers:
    mixed = np.zeros(len(letters[0]), np.uint32)
    for letter, mixer in zip(letters, cycle(MIXERS)):
        mixed = (mixed ^ (mixed >> 15) ^ letter) * mixer
    return mixed


def _held(count: int, rows: Integers, hashes: Integers) -> scipy.sparse.csr_array:
    """One sort of all the cells is several times quicker than SciPy's way, which sorts each row."""
    cells = np.sort(rows.astype(np.int64) * GRAMS + (hashes >> 12))
    cells = cells[np.diff(cells, prepend=-1) > 0]
    starts = np.searchsorted(cells, np.arange(count + 1) * GRAMS).astype(np.int32)
    found = np.ones(len(cells), np.float32), (cells & GRAMS - 1).astype(np.int32), starts
    return scipy.sparse.csr_array(found, shape=(count, GRAMS))


def count_grams(sides: Sequence[pl.DataFrame], fraction: float, indexed: Terms = grams) -> pl.DataFrame:
    """In how many distinct `texts` each trigram is, so that a name stays rare however many records repeat it.
    Also in how many `records` of the last side, a sample of this fraction, each gram of the index is."""
    texts = pl.concat(column for side in sides for column in side).drop_nulls().unique()
    counts = np.bincount(grams(texts).indices, minlength=GRAMS)
    first, *later = map(indexed, sides[-1])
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

    def vectors(self, texts: pl.Series) -> scipy.sparse.csr_array:
        return _weighted(grams(texts), self.weights)

    def index_vectors(self, texts: pl.Series, terms: Terms) -> scipy.sparse.csr_array:
        return _weighted(terms(texts), self.index_weights)

    def _counted(self, column: str) -> Integers:
        counts = np.zeros(GRAMS + 1, np.int32)
        counts[self.counts["gram"].to_numpy()] = self.counts[column].to_numpy()
        return counts


def _inverse_frequency(counts: Integers) -> Floats:
    return np.asarray(1 - np.log((counts[:GRAMS] + 1) / (counts[ALL] + PRIOR_TEXTS)), np.float32)


def _weighted(found: scipy.sparse.csr_array, weights: Floats) -> scipy.sparse.csr_array:
    found.data = weights[found.indices]
    return found


def lengths(vectors: scipy.sparse.csr_array) -> Floats:
    return np.asarray(np.sqrt(vectors.power(2).sum(axis=1)))


def unit(vectors: scipy.sparse.csr_array) -> scipy.sparse.csr_array:
    scaled = vectors.copy()
    scaled.data /= np.repeat(lengths(vectors), np.diff(vectors.indptr))
    return scaled
