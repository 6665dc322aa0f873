"""Fit the model without labels, by expectation-maximisation from the field types' priors.

The pairs of every blocking rule are fitted together. Random pairs stand for all those that no rule proposes,
so that a field's rates are not biased by the rules that fix it.
"""

from dataclasses import dataclass

import numpy as np

from onefold_ml.arrays import Floats
from onefold_ml.comparison import Evidence, Findings
from onefold_ml.model import SAME, Model, Rates
from onefold_ml.relatives import RELATIVES
from onefold_ml.rivals import DUPLICATES, Rivals
from onefold_ml.stance import Stance

STRANGERS = "strangers"
PRIOR_RANDOM_PAIRS = 2_000
UNUSED_RATE = 1e-6  # of a level whose chance always comes from the values
LEAST_UNMATCHED = 0.1  # share of a side, since the records of later months may have no match
FEW = 20
TOLERANCE = 1e-3
MOST_ROUNDS = 50


@dataclass(frozen=True)
class Population:
    """The records from which blocking took the candidates."""

    lefts: float
    rights: float
    cardinality: str

    @property
    def pairs(self) -> float:
        return (
            self.lefts * (self.rights - 1) / 2 if self.cardinality == DUPLICATES else self.lefts * self.rights
        )

    def open_pairs(self, links: float) -> float:
        """Those that could still be linked, given the links that there are."""
        if self.cardinality == DUPLICATES:
            return max(self.pairs - links, LEAST_UNMATCHED * self.pairs)
        lefts, rights = (max(size - links, LEAST_UNMATCHED * size) for size in (self.lefts, self.rights))
        return lefts * (self.rights if self.cardinality == "many_to_one" else rights)


def fit(
    candidates: Findings, rivals: Rivals, others: Findings, population: Population, stance: Stance
) -> Model:
    """`others` are random pairs that are not candidates."""
    relatives = [
        relative for relative in RELATIVES if relative.applies_to(candidates, bool(rivals.competing))
    ]
    priors = {key: _prior_rates(key, found) for key, found in candidates.items()}
    pairs = population.pairs + stance.unseen_pairs
    random_pairs = len(next(iter(others.values())).level)
    stands_for = max(pairs - len(rivals.left), stance.unseen_pairs) / (random_pairs + PRIOR_RANDOM_PAIRS)

    def model(rates: list[Rates], sizes: dict[str, float]) -> Model:
        links = sizes[SAME] + 1
        odds = {SAME: links / (population.open_pairs(links) + stance.unseen_pairs)}
        for kind in relatives:
            size = max(sizes.get(kind.name, 0), kind.floor * min(links, population.lefts + 1))
            odds[kind.name] = (
                size if stance.fears_relatives else min(size, kind.ceiling * (population.lefts + 1))
            ) / pairs
        return Model(rates=rates, prior_odds={name: _rounded(value) for name, value in odds.items()})

    def refitted(prior: Rates, belief: dict[str, Floats], others_belief: dict[str, Floats]) -> Rates:
        if not rivals.competing and len({slot for slot, _ in priors}) == 1:
            return prior  # with no other field and no rival, nothing tells a variant from a look-alike
        proposed, drawn = candidates[prior.slot, prior.aspect], others[prior.slot, prior.aspect]

        def counts(name: str) -> Floats:
            return _counts(proposed, belief[name], prior) + stands_for * _counts(
                drawn, others_belief[name], prior
            )

        # The pairs of a large entity repeat one another, so together they say no more than its records do.
        same = counts(SAME)
        m = same * min(1, population.lefts / (float(same.sum()) + 1)) + stance.prior_links * np.array(prior.m)
        u = counts(STRANGERS) + stands_for * PRIOR_RANDOM_PAIRS * np.array(prior.u)
        return prior.model_copy(update={"m": _shares(m), "u": _shares(u)})

    current = model(
        list(priors.values()), {SAME: population.lefts / 10 + stands_for * _identical(others, population)}
    )
    for _ in range(MOST_ROUNDS):
        belief, others_belief = (
            _belief(current, candidates, rivals),
            _unproposed_belief(current, others, population),
        )
        sizes = {name: float(chances.sum()) for name, chances in belief.items()}
        sizes[SAME] += stands_for * float(others_belief[SAME].sum())
        previous, current = (
            current,
            model([refitted(prior, belief, others_belief) for prior in priors.values()], sizes),
        )
        if np.abs(_logs(current) - _logs(previous)).max() < TOLERANCE:
            break
    return current


def _belief(model: Model, findings: Findings, rivals: Rivals) -> dict[str, Floats]:
    belief = rivals.share(model.class_odds(model.weights(findings)))
    return belief | {STRANGERS: np.maximum(1 - sum(belief.values()), 0)}


def _unproposed_belief(model: Model, others: Findings, population: Population) -> dict[str, Floats]:
    """Blocking proposes few of a large entity's pairs. One drawn stands for many, so a few are ignored."""
    same = _belief(model, others, Rivals.none())[SAME]
    same = same * (same > 0.1) * (population.cardinality == DUPLICATES and np.sum(same > 0.1) > FEW)
    return {SAME: same, STRANGERS: 1 - same}


def _identical(others: Findings, population: Population) -> int:
    """Random pairs that agree throughout. An entity that fills a file makes its own values look common."""
    levels = np.array([evidence.level for evidence in others.values()])
    count = int(np.sum((levels <= 0).all(axis=0) & ((levels == 0).sum(axis=0) >= 3)))
    return count if population.cardinality == DUPLICATES and count > FEW else 0


def _prior_rates(key: tuple[str, str], found: Evidence) -> Rates:
    levels = found.comparison.levels
    m, u = np.array([(level.m, level.u or UNUSED_RATE) for level in levels]).T
    return Rates(
        slot=key[0], aspect=key[1], levels=[level.name for level in levels], m=_shares(m), u=u.tolist()
    )


def _counts(found: Evidence, belief: Floats, rates: Rates) -> Floats:
    return np.bincount(found.cell, belief, len(rates.levels) + 1)[1:].astype(float)


def _shares(counts: Floats) -> list[float]:
    return [_rounded(rate) for rate in counts / counts.sum()]


def _rounded(rate: float) -> float:
    """So that the order of the rows cannot show in the last digits."""
    return float(f"{rate:.6g}")


def _logs(model: Model) -> Floats:
    return np.log([*model.prior_odds.values(), *(m for rates in model.rates for m in rates.m)])
