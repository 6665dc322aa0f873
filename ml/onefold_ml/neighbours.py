"""The most similar texts of each record, by a sparse product of TF-IDF vectors."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy.sparse import csr_array, csr_matrix
from sparse_dot_topn import sp_matmul_topn

from onefold_ml.arrays import Integers
from onefold_ml.grams import Rarity, unit

LEAST_SIMILARITY = 0.05
LATER_FIELD = 0.5  # the first text field is usually the name, and the others describe it


def record_vectors(texts: Sequence[pl.Series], rarity: Rarity) -> csr_array:
    """One vector for all of a record's texts, so that words meet whichever field holds them."""
    first, *later = (unit(rarity.vectors(text)) for text in texts)
    return unit(sum((LATER_FIELD * vectors for vectors in later), first))


def nearest(sought: csr_array, stock: csr_array, count: int, threads: int) -> tuple[Integers, Integers]:
    found = sp_matmul_topn(
        csr_matrix(sought), csr_matrix(stock.T), count, LEAST_SIMILARITY, n_threads=threads
    )
    return np.repeat(np.arange(sought.shape[0]), np.diff(found.indptr)), found.indices
