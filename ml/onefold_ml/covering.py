"""Learn blocking rules from known matches, by greedy set cover."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations, product

import numpy as np
import polars as pl

from onefold_ml.arrays import Flags
from onefold_ml.blocking import LEAST_BUDGET, budget_of, cost, offered, proposes
from onefold_ml.fields import Field
from onefold_ml.signatures import Signature

# Rules that cover this many matches in a row miss fewer than 3 in 1,000, with 95% confidence.
ENOUGH_TO_DROP = 1_000
WORTH_DROPPING = 0.5  # of the cost; a smaller saving does not pay for a new fit


def learnt_rules(
    fields: Sequence[Field],
    rules: Sequence[Signature],
    own: Sequence[Signature],
    samples: tuple[pl.DataFrame, pl.DataFrame | None],
    matches: tuple[pl.DataFrame, pl.DataFrame],
    is_labelled: Flags,
) -> list[Signature]:
    """`matches` are the keys of each one's left and right record. The user's `own` rules always stay."""
    covers = {rule: proposes(rule, *matches, *samples) for rule in rules}

    def covered(some: Sequence[Signature]) -> Flags:
        return np.asarray(np.any([np.zeros_like(is_labelled), *(covers[rule] for rule in some)], axis=0))

    missed, priced = is_labelled & ~covered(rules), cache(lambda rule: cost(rule, *samples))
    if not missed.any() and sum(map(priced, rules)) < LEAST_BUDGET:
        return list(rules)
    for rule in (*offered(fields, is_dedupe=samples[1] is None), *_of_pieces(fields)):
        covers[rule] = proposes(rule, *matches, *samples)
    costs = {rule: priced(rule) for rule in covers if covers[rule].any()}
    wider = [*rules, *cheapest_cover(missed, covers, costs, budget_of(*samples))]
    wanted, spent = covered(wider), sum(map(priced, wider))
    if wanted.sum() < ENOUGH_TO_DROP or spent < LEAST_BUDGET:
        return wider
    fewer = [*own, *cheapest_cover(wanted & ~covered(own), covers, costs, spent)]
    is_better = covered(fewer)[wanted].all() and sum(map(priced, fewer)) < WORTH_DROPPING * spent
    return fewer if is_better else wider


def cheapest_cover(
    wanted: Flags, covers: Mapping[Signature, Flags], costs: Mapping[Signature, float], budget: float
) -> list[Signature]:
    """Again and again, the rule that costs the fewest pairs for each match that it adds."""
    chosen = list[Signature]()
    while True:
        gains = {rule: (covers[rule] & wanted).sum() for rule in costs if costs[rule] <= budget}
        if not (useful := [rule for rule, gain in gains.items() if gain]):
            return chosen
        chosen.append(best := min(useful, key=lambda rule: (1 + costs[rule]) / gains[rule]))
        wanted, budget = wanted & ~covers[best], budget - costs[best]


def _of_pieces(fields: Sequence[Field]) -> Iterator[Signature]:
    """Any key of one field with any of another, for matches in which no whole field agrees."""
    offers = {field.slot: field.type.blocking for field in fields if field.type.blocking}
    keys = [
        [f"{slot}__{key}" for key in (one.key, *one.parts, *(a for a, b in one.close if a == b))]
        for slot, one in offers.items()
    ]
    return (Signature(both, both) for two in combinations(keys, 2) for both in product(*two))
