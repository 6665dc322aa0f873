"""Levels for a similarity that runs from 1 down to 0."""

from collections.abc import Sequence

from onefold_ml.comparison import Level

TENTHS = tuple(tenth / 10 for tenth in range(10, -1, -1))
# Between strangers, each tenth more is a few times rarer.
BY_CHANCE = (1e-5, 2e-5, 5e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.04, 0.2, 0.745)


def tenths(m: Sequence[float]) -> tuple[Level, ...]:
    names = ["same", *(f"{at:.0%} alike" for at in TENTHS[1:-1]), "different"]
    return tuple(
        Level(name, rate, u, at=at) for name, rate, u, at in zip(names, m, BY_CHANCE, TENTHS, strict=True)
    )
