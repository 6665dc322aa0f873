"""Choose how pairs are proposed: as many rules as a budget of pairs allows, the cheapest first."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from pydantic import BaseModel

from onefold_ml.arrays import Flags, Integers, holds
from onefold_ml.fields import Field
from onefold_ml.grams import Terms, grams, selective_terms
from onefold_ml.signatures import ENOUGH_BITS, Signature, looser_signatures, signatures

ALL_PAIRS = 20_000  # a file with no more pairs than this is compared whole
LEAST_BUDGET, PAIRS_PER_RECORD = 300_000, 10
# Among many records, the rules that a wider budget would add propose chance pairs, and hardly a new match.
MANY_DUPLICATES, PAIRS_PER_FURTHER_RECORD = 100_000, 4
MOST_FOR_A_LEFT_RECORD = 300  # pairs; so that a few records against very many stay quick to search
MOST_RULES = 16
WORTH_SCREENING = 0.05  # pairs for each record that one rule alone proposes; a screen doubles its join's cost
PAIRS_COUNTED = 200_000  # are enough to tell how far rules overlap
IN_A_SMALL_JOB = {"neighbours": 20, "reach": 40_000}
IN_A_LARGE_JOB = {"neighbours": 8, "reach": 10_000, "is_selective": True}
# Where a record has one match at most, only its best candidates matter, and the index alone finds those.
FOR_ONE_MATCH = {"neighbours": 30, "closeness": 0.5, "signs_words": False}
MOST_SOUGHT = 200_000  # left records, beyond which words alone propose pairs of texts
FEW_RECORDS = 20_000  # beyond this a job is large, and does without words where other fields are enough
# A signature that is rare on either side makes few pairs for each record, however common on the other.
MOST_RECORDS, MOST_ON_THE_SMALLER_SIDE = 200, 20
LEAST_SIGHTINGS = 3  # in a thin sample, a record alone would stand for hundreds


class Plan(BaseModel):
    """It is chosen at a fit, and stays with the model's version."""

    rules: list[Signature]
    learnt: list[Signature] = []  # the rules that verdicts called for, which later fits keep
    drops_hopeless: bool = False  # pairs that differ in more than one strong field
    screened: list[Signature] = []  # rules whose pairs are dropped if little agrees and much differs
    neighbours: int = 0  # how many of the most similar texts each record is paired with
    is_selective: bool = False  # whether the index that finds them holds rarer terms than trigrams
    closeness: float = 0  # the share of the best neighbour's product that the others must reach
    reach: int = 0  # how many postings a record's grams may lead to
    signs_words: bool = False  # whether words and their combinations are signatures

    @property
    def compares_all(self) -> bool:
        return not self.rules[0].left

    @property
    def reads_words(self) -> bool:
        return self.signs_words or bool(self.neighbours)

    @property
    def screen(self) -> dict[str, object]:
        """As dbt's macros read it."""
        return {"rules": [[*rule.left] for rule in self.screened], "bits": ENOUGH_BITS}

    @property
    def terms(self) -> Terms:
        return selective_terms if self.is_selective else grams


def from_types(fields: Sequence[Field], own: Sequence[Signature]) -> Plan:
    """For a register of everybody, where no single field narrows enough and most pairs are hopeless."""
    return Plan(rules=list(dict.fromkeys([*signatures(fields), *own])), drops_hopeless=True)


def from_data(
    fields: Sequence[Field],
    own: Sequence[Signature],
    lefts: pl.DataFrame,
    rights: pl.DataFrame | None,
    *,
    learnt: Sequence[Signature] = (),
    seeks_one: bool = False,
    has_index: bool = True,
) -> Plan:
    """Each side is a sample of its keys, with the `fraction` that it is. Duplicates have no right side."""
    sizes = [_size(side) for side in (lefts, lefts if rights is None else rights)]
    halves = 2 if rights is None else 1
    if 0 < sizes[0] * sizes[1] / halves <= ALL_PAIRS:
        return Plan(rules=[Signature((), ())])
    costs = {rule: cost(rule, lefts, rights) for rule in offered(fields, is_dedupe=rights is None)}
    budget = budget_of(lefts, rights)
    chosen, proposed = dict[Signature, pl.Series](), pl.Series(dtype=pl.UInt64)
    in_sample = _fraction(lefts) * _fraction(lefts if rights is None else rights)
    one_in = max(1, int(budget * in_sample / PAIRS_COUNTED))
    # Rules propose many of the same pairs, and those are paid for once.
    for rule in sorted(costs, key=costs.__getitem__):
        if costs[rule] <= budget or not chosen:
            pairs = proposed_by(rule, lefts, rights)
            together = pl.concat([proposed, pairs := pairs.filter(pairs % one_in == 0)]).unique()
            if len(together) * one_in <= budget * in_sample or not chosen:
                chosen[rule], proposed = pairs, together
    while len(chosen) > MOST_RULES:  # the one that adds least to the others goes
        del chosen[list(chosen)[_added(chosen).argmin()]]
    kept = [rule for rule in learnt if {*rule.left, *rule.right} <= {*lefts.columns}]  # a field may have gone
    kept = [rule for rule in kept if cost(rule, lefts, rights) <= budget]
    rules = list(dict.fromkeys([*chosen, *own, *kept]))
    plan = Plan(rules=rules, learnt=kept, signs_words=_needs_words(fields, max(sizes)))
    if rights is None and sizes[0] > FEW_RECORDS and not plan.signs_words:
        added = dict(zip(chosen, _added(chosen) * one_in / in_sample, strict=True))
        weak = (rule for rule in chosen if rule not in (*own, *kept) and _bits(rule, fields) < ENOUGH_BITS)
        plan.screened = [rule for rule in weak if added[rule] > WORTH_SCREENING * sizes[0]]
    if not plan.signs_words or sizes[0] > MOST_SOUGHT or not has_index:
        return plan
    large = IN_A_LARGE_JOB | (FOR_ONE_MATCH if seeks_one else {})
    return plan.model_copy(update=IN_A_SMALL_JOB if max(sizes) <= FEW_RECORDS else large)


def _added(proposals: Mapping[Signature, pl.Series]) -> Integers:
    """For each rule, how many pairs it alone proposes."""
    owners = np.repeat(np.arange(len(proposals)), [len(pairs) for pairs in proposals.values()])
    is_alone = pl.concat(list(proposals.values())).is_unique().to_numpy()
    return np.bincount(owners[is_alone], minlength=len(proposals))


def budget_of(lefts: pl.DataFrame, rights: pl.DataFrame | None) -> float:
    records = _size(lefts) + (0 if rights is None else _size(rights))
    beyond = max(records - MANY_DUPLICATES, 0) if rights is None else 0
    budget = LEAST_BUDGET + PAIRS_PER_RECORD * (records - beyond) + PAIRS_PER_FURTHER_RECORD * beyond
    return min(budget, MOST_FOR_A_LEFT_RECORD * _size(lefts))


def offered(fields: Sequence[Field], *, is_dedupe: bool) -> list[Signature]:
    rules = [*signatures(fields), *looser_signatures(fields)]
    # Among duplicates, either record of a pair may be the one with its values swapped.
    return list(dict.fromkeys([*rules, *(Signature(rule.right, rule.left) for rule in rules if is_dedupe)]))


def _needs_words(fields: Sequence[Field], records: float) -> bool:
    """Not in a large job whose other fields still make a signature when the strongest of them is wrong."""
    bits = sorted(f.type.blocking.bits for f in fields if f.type.blocking and not f.type.is_worded)
    is_worded = any(field.type.is_worded for field in fields)
    return is_worded and (records <= FEW_RECORDS or sum(bits[:-1]) < ENOUGH_BITS)


def _bits(rule: Signature, fields: Sequence[Field]) -> int:
    """Of the fields that it holds whole."""
    offers = ((field.slot, field.type.blocking) for field in fields)
    return sum(offer.bits for slot, offer in offers if offer and f"{slot}__{offer.key}" in rule.left)


def cost(rule: Signature, lefts: pl.DataFrame, rights: pl.DataFrame | None) -> float:
    """The pairs that a rule would propose among all the records."""
    counted = _counted(rule, lefts, rights).filter(~pl.col("is_common"))
    left, right = (counted[side].cast(pl.Float64) for side in ("left", "right"))
    pairs = left * right if rights is not None else left * (right - (rule.left == rule.right)) / 2
    return float(pairs.sum()) / _fraction(lefts) / _fraction(lefts if rights is None else rights)


def proposed_by(rule: Signature, lefts: pl.DataFrame, rights: pl.DataFrame | None) -> pl.Series:
    """A hash of each pair that it proposes within the samples."""
    one, other = _signed(rule, lefts, rights)
    usable = _counted(rule, lefts, rights).filter(~pl.col("is_common"))
    pairs = one.join(usable, on="signature", how="semi").join(other, on="signature").select("left", "right")
    return (pairs.filter(pl.col("left") < pl.col("right")) if rights is None else pairs).hash_rows()


def proposes(
    rule: Signature, one: pl.DataFrame, other: pl.DataFrame, lefts: pl.DataFrame, rights: pl.DataFrame | None
) -> Flags:
    """Whether it proposes each of the pairs whose keys are `one` and `other`."""
    left, right = (
        one.select(_signature(rule.left)).to_series(),
        other.select(_signature(rule.right)).to_series(),
    )
    common = _counted(rule, lefts, rights).filter("is_common")["signature"]
    return holds((left == right) & ~left.is_in(common.implode()))


def _signed(rule: Signature, lefts: pl.DataFrame, rights: pl.DataFrame | None) -> list[pl.DataFrame]:
    """For each side, its records that have a signature."""
    sides = {"left": (lefts, rule.left), "right": (lefts if rights is None else rights, rule.right)}
    return [
        sample.select(pl.col("id_hash").alias(side), signature=_signature(keys)).drop_nulls()
        for side, (sample, keys) in sides.items()
    ]


def _counted(rule: Signature, lefts: pl.DataFrame, rights: pl.DataFrame | None) -> pl.DataFrame:
    """For each signature, how many `left` and `right` records hold it, and whether it `is_common`."""
    one, other = _signed(rule, lefts, rights)
    counts = one.group_by("signature").len("left")
    if rights is None and rule.left == rule.right:
        counts = counts.with_columns(right="left")
    else:
        counts = counts.join(other.group_by("signature").len("right"), on="signature")
    left = pl.col("left") / _fraction(lefts)
    right = pl.col("right") / _fraction(lefts if rights is None else rights)
    is_common = (pl.min_horizontal(left, right) > MOST_ON_THE_SMALLER_SIDE) & (left + right > MOST_RECORDS)
    is_seen_enough = pl.min_horizontal("left", "right") >= LEAST_SIGHTINGS
    return counts.with_columns(is_common=is_common & is_seen_enough)


def _signature(keys: Sequence[str]) -> pl.Expr:
    is_whole = pl.all_horizontal(pl.col(keys).is_not_null())
    return pl.when(is_whole).then(pl.struct(pl.col(keys).cast(pl.Int64)).hash())


def _fraction(sample: pl.DataFrame) -> float:
    return float(sample["fraction"][0]) if sample.height else 1


def _size(sample: pl.DataFrame) -> float:
    return sample.height / _fraction(sample)
