"""Choose the pairs whose answers teach most.

A Bayesian logistic regression corrects the model's log odds by how each field agrees. The best pair to ask
about is the one that most narrows that correction, over all the doubtful pairs that resemble it. An answer
that overturns the model also mends its own pair, so the likelier that is, the sooner a pair is asked about.
"""

import numpy as np
import polars as pl

from onefold_ml.arrays import Floats, Integers, expit, logit

PRIOR_VARIANCE = 1.0  # of each level's correction, in log odds
SUREST = 0.999  # no pair is so certain that it has nothing to teach
NEWTON_STEPS = 8


def most_informative(agreement: pl.DataFrame, scores: Floats, answers: Floats, count: int) -> Integers:
    """Row numbers, the best first. An answer is 1, 0, one half (unsure, or awaited) or NaN (not asked)."""
    levels = np.column_stack([np.ones(len(scores)), agreement.to_dummies().to_numpy()])
    odds, is_asked = logit(np.clip(scores, 1 - SUREST, SUREST)), ~np.isnan(answers)
    is_known = np.isin(answers, (0, 1))
    odds = odds + levels @ _correction(levels[is_known], odds[is_known], answers[is_known])
    spread = levels @ np.linalg.inv(_precision(levels[is_asked], _doubt(odds[is_asked])))
    # A confident score is still doubtful where no answer has tested its way of agreeing.
    odds = odds / np.sqrt(1 + np.pi / 8 * (spread * levels).sum(axis=1))
    doubt, mistaken = _doubt(odds), expit(np.where(scores >= 0.5, -odds, odds))
    at_stake = (levels.T * doubt) @ levels
    chosen = []
    for _ in range(min(count, int((~is_asked).sum()))):
        shrinking = doubt / (1 + doubt * (spread * levels).sum(axis=1))
        gain = mistaken * shrinking * (spread @ at_stake * spread).sum(axis=1)
        chosen.append(best := int(np.argmax(np.where(is_asked, -1, gain))))
        is_asked[best] = True
        # How much an answer narrows does not depend on the answer, so a batch comes out varied too.
        spread -= shrinking[best] * np.outer(spread @ levels[best], spread[best])
    return np.array(chosen, np.intp)


def _correction(levels: Floats, odds: Floats, answers: Floats) -> Floats:
    correction = np.zeros(levels.shape[1])
    for _ in range(NEWTON_STEPS):
        corrected = odds + levels @ correction
        slope = levels.T @ (answers - expit(corrected)) - correction / PRIOR_VARIANCE
        correction += np.clip(np.linalg.solve(_precision(levels, _doubt(corrected)), slope), -1, 1)
    return correction


def _doubt(odds: Floats) -> Floats:
    return expit(odds) * expit(-odds)


def _precision(levels: Floats, doubt: Floats) -> Floats:
    return np.asarray((levels.T * doubt) @ levels + np.eye(levels.shape[1]) / PRIOR_VARIANCE)
