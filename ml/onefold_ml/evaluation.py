"""Precision and recall, from what is known of the pairs: all of them, or a random sample of each stratum.

Errors are rare and strata unequal, so normal intervals would be far too narrow. Instead, each stratum's rate
of links is drawn from a beta confidence distribution, and then the links among its unanswered pairs.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import beta

from onefold_ml.arrays import Flags, Floats, Integers

TAILS = (0.025, 0.975)
DRAWS = 5_000
UNSEEN_WITHIN = 3  # an estimate of the links that no stored pair holds is trusted to this factor


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Accuracy:
    matches: int
    wrong: float
    missed: float
    precision: Estimate | None  # None with no match
    recall: Estimate | None  # None with no link
    f1: float | None  # None with neither


@dataclass(frozen=True)
class Known:
    """Of each stored pair. A sampled pair with no answer is one that the reviewer was unsure of."""

    score: Floats
    answer: Floats  # 1 for a link, 0 for none, NaN if nobody knows
    stratum: Integers  # fixed before the answers came
    is_sampled: Flags  # drawn at random from its stratum, and looked at
    unseen: float = 0  # the links that are not among these pairs
    is_truth: bool = False  # every pair has its answer, and `unseen` was counted

    def by_stratum(self, values: Floats | Flags) -> Floats:
        return np.bincount(self.stratum, np.nan_to_num(values)).astype(float)

    def tally(self) -> tuple[Floats, Floats, Floats]:
        """The same, different and unsure answers in each stratum's sample."""
        kinds = (self.answer, 1 - self.answer, np.isnan(self.answer))
        same, different, unsure = (self.by_stratum(kind * self.is_sampled) for kind in kinds)
        return same, different, unsure

    def chance(self) -> Floats:
        """That each pair is a link: its answer, or else its stratum's rate, or failing that its score."""
        same, different, _ = self.tally()
        with np.errstate(invalid="ignore"):
            rate = (same / (same + different))[self.stratum]
        return np.where(np.isnan(self.answer), np.where(np.isnan(rate), self.score, rate), self.answer)

    def supposing(self, more: Integers) -> Known:
        """If these pairs were sampled too, and turned out like their strata so far."""
        answer, is_sampled = self.answer.copy(), self.is_sampled.copy()
        answer[more], is_sampled[more] = self.chance()[more], True
        return replace(self, answer=answer, is_sampled=is_sampled)


def accuracy(known: Known, is_match: Flags) -> Accuracy:
    """With 95% intervals. `is_match` may follow the answers, as published decisions do."""
    chance, matches = known.chance(), int(is_match.sum())
    found, missed = float(chance[is_match].sum()), float(chance[~is_match].sum() + known.unseen)
    if known.is_truth:
        precision, recall = _exact_limits(found, matches - found), _exact_limits(found, missed)
    else:
        precision, recall = _sampled_limits(known, is_match)
    return Accuracy(
        matches,
        matches - found,
        missed,
        _share(found, matches, precision),
        _share(found, found + missed, recall),
        _f1(found, matches, found + missed),
    )


def counted(found: int, matches: int, links: int) -> Accuracy:
    """With no interval, for pairs that stand or fall together."""
    precision, recall = (Estimate(*[found / whole] * 3) if whole else None for whole in (matches, links))
    return Accuracy(matches, matches - found, links - found, precision, recall, _f1(found, matches, links))


def _f1(found: float, matches: int, links: float) -> float | None:
    return 2 * found / (matches + links) if matches + links else None


def _share(part: float, whole: float, limits: Floats) -> Estimate | None:
    if not whole:
        return None
    value = part / whole
    return Estimate(value, min(value, float(limits[0])), max(value, float(limits[1])))


def _exact_limits(hits: float, misses: float) -> Floats:
    """Clopper and Pearson's: how far the share might differ on other files of the same kind."""
    limits = beta.ppf(TAILS, [hits, hits + 1], [misses + 1, misses])
    return np.where(np.isnan(limits), (0, 1), limits)


def _sampled_limits(known: Known, is_match: Flags) -> tuple[Floats, Floats]:
    """An unsure answer counts against each limit, and so does a stratum with no answer."""
    random = np.random.default_rng(0)
    same, different, unsure = known.tally()
    least, most = (
        _least_rates(random, same, different + unsure),
        1 - _least_rates(random, different, same + unsure),
    )

    def count(among: Flags, rates: Floats) -> Floats:
        unanswered = known.by_stratum(among & np.isnan(known.answer)).astype(int)
        return np.asarray(np.nansum(known.answer[among]) + random.binomial(unanswered, rates).sum(axis=1))

    unseen = random.poisson(known.unseen * random.lognormal(0, np.log(UNSEEN_WITHIN) / 1.96, DRAWS))
    precision, recall = [], []
    for tail, inside, outside in zip(TAILS, (least, most), (most, least), strict=True):
        found, missed = count(is_match, inside), count(~is_match, outside) + unseen
        precision.append(np.quantile(found / max(int(is_match.sum()), 1), tail))
        recall.append(np.quantile(found / np.maximum(found + missed, 1), tail))
    return np.array(precision), np.array(recall)


def _least_rates(random: np.random.Generator, hits: Floats, misses: Floats) -> Floats:
    """Half the draws suppose one more miss, as mid-p does. None supposes a hit: strata would add those up."""
    extra = random.integers(2, size=(DRAWS, len(hits)))
    for_it, against = random.gamma(hits, size=extra.shape), random.gamma(misses + extra)
    return np.asarray(for_it / np.where(hits > 0, for_it + against, 1))


def meets(known: Known, measured: Accuracy, precision: float) -> bool:
    """A truth has only to show the precision. A sample must vouch for it, by its lower limit."""
    if not measured.precision:
        return False
    return (measured.precision.value if known.is_truth else measured.precision.low) >= precision


def answers_needed(known: Known, is_match: Flags, precision: float, queue: Integers) -> int | None:
    """About how many of the pairs in `queue` must be answered to vouch for a precision, if any number can."""

    def is_enough(count: int) -> bool:
        supposed = known.supposing(queue[:count])
        return meets(supposed, accuracy(supposed, is_match), precision)

    too_few, enough = 0, len(queue)
    if not is_enough(enough):
        return None
    while enough - too_few > max(1, enough // 20):
        middle = (too_few + enough) // 2
        too_few, enough = (too_few, middle) if is_enough(middle) else (middle, enough)
    return enough
