"""How an audit's answers are shared among the bands."""

import numpy as np

from onefold_ml.arrays import Integers
from onefold_ml.bands import BANDS

LEAST_DOUBT = 0.01  # an audit must not take the model's word that a band has no errors
FIRST_IN_EACH = 5


def drawing_order(band: Integers, turn: Integers, pairs: Integers) -> Integers:
    """Of pairs that each have a `turn` among the `pairs` of their band. Large and doubtful bands get most."""
    middle = np.array([(one.low + one.high) / 2 for one in BANDS])[band]
    # The root of Neyman's allocation, so that small bands can place a threshold too.
    share = np.sqrt(pairs * np.sqrt(np.maximum(middle * (1 - middle), LEAST_DOUBT)))
    return np.lexsort((band, turn / share, np.minimum(turn, FIRST_IN_EACH + 1)))
