"""How an audit's answers are shared among its strata, and which of them still form a random sample."""

import numpy as np

from onefold_ml.arrays import Flags, Integers
from onefold_ml.bands import BANDS

LEAST_DOUBT = 0.01  # an audit must not take the model's word that a band has no errors
FIRST_IN_EACH = 5
LEANING = 0.75  # 1 would be Neyman's allocation; less leaves the small bands enough to place a threshold
MOSTLY = 0.9


def drawing_order(band: Integers, turn: Integers, pairs: Integers) -> Integers:
    """Of pairs that each have a `turn` among their stratum's `pairs`. Large, doubtful strata get most."""
    middle = np.array([(one.low + one.high) / 2 for one in BANDS])[band]
    share = (pairs * np.sqrt(np.maximum(middle * (1 - middle), LEAST_DOUBT))) ** LEANING
    return np.lexsort((band, turn / share, np.minimum(turn, FIRST_IN_EACH + 1)))


def still_random(stratum: Integers, turn: Integers, is_answered: Flags) -> Flags:
    """The answers in each stratum's longest run of first turns that is mostly answered.

    A new month or model leaves gaps. The answers far down the order came in from another stratum, or stand
    for the old pairs alone.
    """
    is_valid = np.zeros_like(is_answered)
    for one in np.unique(stratum[is_answered]):
        answered = np.flatnonzero(is_answered & (stratum == one))
        turns = np.sort(turn[answered])
        last = turns[np.arange(1, len(turns) + 1) >= MOSTLY * turns].max(initial=0)
        is_valid[answered] = turn[answered] <= last
    return is_valid
