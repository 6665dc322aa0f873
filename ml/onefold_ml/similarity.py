"""How alike two texts are, from 0 to 1, over whole columns of pairs."""

from itertools import pairwise

import numpy as np
import polars as pl
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from onefold_ml.arrays import Floats, Integers, or_zero, spread
from onefold_ml.grams import Rarity, lengths

PAIRS_AT_ONCE = 10_000
LONGEST_ALIGNED, WORTH_ALIGNING = 48, 0.2
MISMATCH, GAP_OPENING, GAP_LETTER = 1.0, 1.0, 0.1  # against 1 for a letter that agrees


def overlap(left: pl.Series, right: pl.Series, rarity: Rarity) -> tuple[Floats, Floats]:
    """The cosine of their trigrams, and the share of the shorter text that is found in the other."""
    texts, one, other, rows = _distinct(left, right)
    vectors = rarity.vectors(texts)
    shared = [vectors[one[part]].multiply(vectors[other[part]]).sum(axis=1) for part in _parts(len(one))]
    common, sizes = np.concatenate(shared), np.maximum(lengths(vectors), 1)
    return (common / (sizes[one] * sizes[other]))[rows], (common / np.minimum(sizes[one], sizes[other]) ** 2)[
        rows
    ]


def resemblance(left: pl.Series, right: pl.Series) -> Floats:
    """The share of their letters that two texts have in the same order."""
    return np.asarray(cpdist(left.to_list(), right.to_list(), scorer=Indel.normalized_similarity))


def affine_gap(left: pl.Series, right: pl.Series) -> Floats:
    """The best alignment, per letter of the shorter text. A long gap costs little more than a short one,
    so COMM CTR is close to COMMUNITY CENTER."""
    texts, one, other, rows = _distinct(left.str.head(LONGEST_ALIGNED), right.str.head(LONGEST_ALIGNED))
    letters = texts.to_numpy().astype(f"U{LONGEST_ALIGNED}").view(np.uint32).reshape(-1, LONGEST_ALIGNED)
    sizes = or_zero(texts.str.len_chars()).astype(np.intp)
    scores = [
        _aligned(letters[one[p]], letters[other[p]], sizes[one[p]], sizes[other[p]]) for p in _parts(len(one))
    ]
    return np.asarray(np.concatenate(scores) / np.minimum(sizes[one], sizes[other]).clip(1)).clip(0)[rows]


def _aligned(one: Integers, other: Integers, height: Integers, width: Integers) -> Floats:
    """Gotoh's recurrence, a row of every pair's table at a time."""
    other = other.T[: width.max(initial=0)]
    run = GAP_LETTER * np.arange(len(other) + 1, dtype=np.float32)[:, None]
    best = np.tile(-run - GAP_OPENING * (run > 0), len(one))
    down, found = np.full_like(best, -np.inf), np.zeros(len(one), np.float32)
    for row in range(height.max(initial=0)):
        down = np.maximum(down, best - GAP_OPENING) - GAP_LETTER
        diagonal = best[:-1] + np.where(other == one[:, row], np.float32(1), np.float32(-MISMATCH))
        best = np.vstack([down[:1], np.maximum(diagonal, down[1:])])
        across = best + run
        for before, column in pairwise(across):  # several times quicker than `accumulate` down the rows
            np.maximum(before, column, out=column)
        best = np.maximum(best, across - run - GAP_OPENING)
        ends = np.flatnonzero(height == row + 1)
        found[ends] = best[width[ends], ends]
    return found


def _distinct(left: pl.Series, right: pl.Series) -> tuple[pl.Series, Integers, Integers, Integers]:
    """The distinct texts, the two sides of each distinct pair of them, and which of those each pair is."""
    both = pl.concat([left, right]).fill_null("")
    one, other = np.split(both.rank("dense").to_numpy().astype(np.int64) - 1, 2)
    packed, rows = np.unique(one << 32 | other, return_inverse=True)
    return both.unique().sort(), packed >> 32, packed & 0xFFFFFFFF, rows


def _parts(count: int) -> list[slice]:
    return [slice(start, start + PAIRS_AT_ONCE) for start in range(0, max(count, 1), PAIRS_AT_ONCE)]


def likeness(left: pl.Series, right: pl.Series, rarity: Rarity) -> tuple[Floats, dict[str, Floats]]:
    """Of names that get reordered, cut short and abbreviated. Also gives the measures behind it."""
    cosine, within = overlap(left, right, rarity)
    near = (cosine > WORTH_ALIGNING) & (cosine < 0.999)
    aligned = spread(affine_gap(left.filter(near), right.filter(near)), near)
    return (cosine + np.maximum.reduce([cosine, within, aligned])) / 2, {
        "cosine": cosine,
        "contained": within,
        "aligned": aligned,
    }
