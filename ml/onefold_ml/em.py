"""Fit the model without labels, by expectation-maximisation from the field types' priors."""

import numpy as np

from onefold_ml.arrays import Floats, Integers
from onefold_ml.comparison import MISSING, Evidence, Findings
from onefold_ml.decide import Rivals
from onefold_ml.model import SAME, Model, Rates, Weights
from onefold_ml.relatives import RELATIVES

# The priors count as this many pairs, so that five rows work and a fit cannot collapse.
PRIOR_LINKS = 200
PRIOR_RANDOM_PAIRS = 2_000
# Small files are taken as drawn from a population of a million, and not as all of it.
PRIOR_POPULATION = 1e6
TOLERANCE = 1e-3
MOST_ROUNDS = 50


def fit(candidates: Findings, rivals: Rivals, random_pairs: Findings, possible_pairs: float) -> Model:
    """`possible_pairs` is the size of the cross product from which blocking took `candidates`."""
    relatives = [relative for relative in RELATIVES if relative.applies_to(candidates)]
    priors = {key: _prior_rates(key, found, random_pairs[key]) for key, found in candidates.items()}
    pairs = possible_pairs + PRIOR_POPULATION

    def model(rates: list[Rates], sizes: dict[str, float]) -> Model:
        links = sizes[SAME] + 1
        others = {
            kind.name: _rounded(max(sizes.get(kind.name, 0), kind.floor * links) / pairs)
            for kind in relatives
        }
        return Model(rates=rates, prior_odds={SAME: _rounded(links / pairs), **others})

    current = model(list(priors.values()), {SAME: rivals.left_records / 10})
    against = {
        key: prior.bits_against(candidates[key]) for key, prior in priors.items()
    }  # the same each round
    for _ in range(MOST_ROUNDS):
        bits: Weights = {
            key: now.bits_for(candidates[key]) - against[key]
            for key, now in zip(priors, current.rates, strict=True)
        }
        belief = rivals.share(current.class_odds(bits))
        rates = [
            prior.model_copy(update={"m": _blend(candidates[key].level, belief[SAME], prior.m, PRIOR_LINKS)})
            for key, prior in priors.items()
        ]
        previous, current = current, model(rates, {name: float(p.sum()) for name, p in belief.items()})
        if np.abs(_logs(current) - _logs(previous)).max() < TOLERANCE:
            break
    return current


def _prior_rates(key: tuple[str, str], found: Evidence, random_pairs: Evidence) -> Rates:
    levels = found.comparison.levels
    # A level whose chance comes from the values has no prior `u`, and never uses it.
    u = [1 / PRIOR_POPULATION if level.u is None else level.u for level in levels]
    return Rates(
        slot=key[0],
        aspect=key[1],
        levels=[level.name for level in levels],
        m=[level.m for level in levels],
        u=_blend(random_pairs.level, np.ones(len(random_pairs.level)), u, PRIOR_RANDOM_PAIRS),
    )


def _blend(level: Integers, belief: Floats, prior: list[float], strength: float) -> list[float]:
    counts = np.bincount(level - MISSING, belief, len(prior) + 1)[1:] + strength * np.array(prior)
    return [_rounded(rate) for rate in counts / counts.sum()]


def _rounded(rate: float) -> float:
    """So that the order of the rows cannot show in the last digits."""
    return float(f"{rate:.6g}")


def _logs(model: Model) -> Floats:
    return np.log([*model.prior_odds.values(), *(m for rates in model.rates for m in rates.m)])
