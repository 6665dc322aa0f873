"""How often the intervals of simulated audits cover the truth, on a finished job in ONEFOLD_HOME."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from onefold.config import read_config
from onefold.evaluation.evidence import NOT_AUDITED, evidence_of
from onefold_ml.arrays import Flags, Floats, Integers, expit, logit
from onefold_ml.audit import drawing_order
from onefold_ml.evaluation import Known, accuracy


def audited(
    truth: Known, is_match: Flags, answers: int, unseen: float, audits: int = 100
) -> dict[str, tuple[int, float]]:
    """For precision and recall: the audits whose interval covers the truth, and their median width.

    Each gives the pairs new random numbers, and is answered from the truth. `unseen` is what it estimates.
    """
    true, sizes = accuracy(truth, is_match), np.bincount(truth.stratum)
    # The same strata are drawn from in the same order each time. Only the pair at each turn changes.
    strata = np.sort(truth.stratum[truth.stratum != NOT_AUDITED])
    turns = np.arange(len(strata)) - np.searchsorted(strata, strata) + 1
    drawn: Integers = drawing_order(strata // 2, turns, sizes[strata])[:answers]
    found: dict[str, list[tuple[bool, float]]] = {"precision": [], "recall": []}
    for seed in range(audits):
        numbers = np.random.default_rng(seed).random(len(is_match))
        is_sampled = np.zeros_like(is_match)
        is_sampled[np.argsort(truth.stratum + numbers)[drawn]] = True
        answer = np.where(is_sampled | (truth.stratum == NOT_AUDITED), truth.answer, np.nan)
        measured = accuracy(Known(truth.score, answer, truth.stratum, is_sampled, unseen), is_match)
        for name, results in found.items():
            share = getattr(measured, name)
            results.append((share.low <= getattr(true, name).value <= share.high, share.high - share.low))
    return {
        name: (sum(covers for covers, _ in results), float(np.median([width for _, width in results])))
        for name, results in found.items()
    }


def miscalibrated(truth: Known) -> dict[str, Known]:
    """The same scores, over invented truths that they describe badly."""
    random = np.random.default_rng(0)
    chances: dict[str, Floats] = {
        "three times too sure": expit(logit(truth.score.clip(1e-6, 1 - 1e-6)) / 3),
        "blind to 2% of errors": 0.98 * truth.answer,
        "blind to 0.4% of errors": 0.996 * truth.answer,
    }
    return {
        name: replace(truth, answer=(random.random(len(chance)) < chance).astype(float))
        for name, chance in chances.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path)
    parser.add_argument("truth", type=Path)
    options = parser.parse_args()

    config = read_config(options.config)
    with evidence_of(config, options.truth) as (_, truth), evidence_of(config, None) as (_, blind):
        print(f"Links that are not stored: {truth.unseen}")
        print("As estimated:", {cause: round(links) for cause, links in blind.unseen.items()})
    for name, known in {"as it is": truth.known, **miscalibrated(truth.known)}.items():
        for answers in (200, 1000):
            results = audited(known, truth.matches("model_decision"), answers, blind.known.unseen)
            said = (
                f"{of} covered in {n} of 100, median width {width:.2%}" for of, (n, width) in results.items()
            )
            print(f"Model {name}, {answers:,} answers: {'; '.join(said)}")


if __name__ == "__main__":
    main()
