"""Postgres's hashes of text, so that ids, samples and stored models are the same on both engines.

They are Bob Jenkins's lookup3, with the starting state and the last block of a little-endian Postgres.
"""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Words = NDArray[np.uint32]
BLOCK = 12
START = 0x9E3779B9 + 3923095
KEPT_BYTES = np.array([0, 0xFF, 0xFFFF, 0xFFFFFF, 0xFFFFFFFF], np.uint32)


def hashtext(texts: pa.Array) -> pa.Array:
    _, _, low = _state(texts, np.zeros(len(texts), np.int64))
    return pa.array(low.view(np.int32), mask=_is_null(texts))


def hashtextextended(texts: pa.Array, seeds: pa.Array) -> pa.Array:
    _, high, low = _state(texts, seeds.fill_null(0).to_numpy().astype(np.int64))
    both = high.astype(np.uint64) << np.uint64(32) | low
    return pa.array(both.view(np.int64), mask=_is_null(texts) | _is_null(seeds))


def _is_null(values: pa.Array) -> NDArray[np.bool_]:
    return np.asarray(values.is_null())


def _state(texts: pa.Array, seeds: NDArray[np.int64]) -> Words:
    """Three words for each text, which take in one block of all the texts at a time."""
    words, places, left = _words(texts)
    state = np.tile(left.astype(np.uint32) + np.uint32(START), (3, 1))
    if (seeded := np.flatnonzero(seeds)).size:
        halves = np.stack([seeds >> 32, seeds, np.zeros_like(seeds)]).astype(np.uint32)
        state[:, seeded] = _mixed((state + halves)[:, seeded])

    within = np.arange(0, BLOCK, 4)[:, None]
    rows = np.flatnonzero(left >= BLOCK)
    while rows.size:
        state[:, rows] = _mixed(state.take(rows, axis=1) + words[places[rows] + within])
        places[rows] += BLOCK
        left[rows] -= BLOCK
        rows = rows[left[rows] >= BLOCK]

    last = words[places + within] & KEPT_BYTES[np.clip(left - within, 0, 4)]
    last[2] <<= 8
    return _finished(state + last)


def _words(texts: pa.Array) -> tuple[Words, NDArray[np.int64], NDArray[np.int64]]:
    """The word that starts at each byte, and each text's first byte and length."""
    texts = texts.cast(pa.large_string())
    _, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    padded = bytes(memoryview(data or b"")[bounds[0] : bounds[-1]]) + bytes(BLOCK)
    words: Words = np.ndarray(len(padded) - 3, "<u4", padded, strides=(1,))
    return words, bounds[:-1] - bounds[0], np.diff(bounds)


def _mixed(state: Words) -> Words:
    for step, bits in enumerate((4, 6, 8, 16, 19, 4)):
        changed, following, preceding = (state[(step + ahead) % 3] for ahead in range(3))
        changed -= preceding
        changed ^= _rotated(preceding, bits)
        preceding += following
    return state


def _finished(state: Words) -> Words:
    for step, bits in enumerate((14, 11, 25, 16, 4, 14, 24)):
        changed, preceding = state[(step + 2) % 3], state[(step + 1) % 3]
        changed ^= preceding
        changed -= _rotated(preceding, bits)
    return state


def _rotated(words: Words, bits: int) -> Words:
    return words << np.uint32(bits) | words >> np.uint32(32 - bits)
