"""Long columns take other ways than short ones, to the same answers."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from onefold_ml.arrays import FAR, WORTH_THREADS, edits, positions

NUMBERS = st.integers(-5, 5) | st.integers(-(2**63), 2**63 - 1)
TEXTS = st.none() | st.text("AÉ王 ", max_size=6)
SHORT_AND_LONG = pytest.mark.parametrize("repeats", [1, WORTH_THREADS + 1])


@SHORT_AND_LONG
@given(st.sets(NUMBERS).map(sorted), st.lists(NUMBERS, max_size=8))
def test_positions(repeats, ordered, wanted):
    expected = [ordered.index(one) if one in ordered else -1 for one in wanted]
    found = positions(np.array(ordered, np.int64), np.array(wanted * repeats, np.int64))
    assert found.tolist() == expected * repeats


@SHORT_AND_LONG
@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=8))
def test_edits(repeats, pairs):
    expected = [FAR if None in pair else min(OSA.distance(*pair), FAR) for pair in pairs]
    columns = (pl.Series(side * repeats, dtype=pl.String) for side in zip(*pairs, strict=True))
    assert edits(*columns).tolist() == expected * repeats
