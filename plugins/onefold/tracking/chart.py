"""Charts of a model, and of how well it does."""

import warnings
from pathlib import Path
from typing import IO, Any

import numpy as np
from matplotlib.figure import Figure

from onefold_ml.arrays import Flags, Floats

FOR, AGAINST = "#2a7f62", "#c0442f"
MOST_BARS = 25


def save(figure: Figure, to: Path | IO[str], **options: Any) -> None:
    with warnings.catch_warnings():  # a field may be named in a script that matplotlib's font lacks
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(to, **options)


def weights_chart(weights: dict[str, dict[str, float]]) -> Figure:
    """`weights` gives, for each comparison, the bits of each of its levels."""
    figure = Figure(figsize=(8, 0.9 + 0.25 * sum(len(levels) + 1 for levels in weights.values())))
    axes = figure.add_axes((0.36, 0.06, 0.6, 0.89))
    row, rows, labels = 0, list[int](), list[str]()
    for comparison, levels in weights.items():
        axes.text(
            -0.58,
            row,
            comparison,
            transform=axes.get_yaxis_transform(),
            weight="bold",
            va="center",
            parse_math=False,
        )
        at = range(row + 1, row + 1 + len(levels))
        bars = axes.barh(
            at, list(levels.values()), color=[FOR if bits > 0 else AGAINST for bits in levels.values()]
        )
        axes.bar_label(bars, fmt="%+.1f", padding=3, fontsize=8)
        rows += at
        labels += levels
        row = at.stop
    axes.set_yticks(rows, labels, fontsize=9)
    axes.set_ylim(row, -1)
    axes.margins(x=0.12)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(left=False)
    axes.set_title("Median weight of each level, in bits for a match", fontsize=10)
    return figure


def importances_chart(importances: dict[str, float]) -> Figure:
    leading = sorted(importances, key=importances.__getitem__)[-MOST_BARS:]
    figure = Figure(figsize=(8, 1 + 0.25 * len(leading)), layout="constrained")
    axes = figure.subplots()
    axes.barh(range(len(leading)), [importances[name] for name in leading], color=FOR)
    axes.set_yticks(range(len(leading)), leading, parse_math=False)
    axes.set_title("Feature importance", fontsize=10)
    axes.spines[["top", "right"]].set_visible(False)
    return figure


def curves_chart(truth: Flags, scores: Floats, weights: Floats | None = None) -> Figure:
    """ROC, precision and recall, and calibration. `truth` must hold both answers."""
    from sklearn.metrics import precision_recall_curve, roc_curve  # slow, and a fit does without

    weights = np.ones(len(scores)) if weights is None else weights
    precision, recall, _ = precision_recall_curve(truth, scores, sample_weight=weights)
    tenths = np.unique(np.minimum(scores * 10, 9).astype(int), return_inverse=True)[1]
    stated, found = (
        np.bincount(tenths, weights * one) / np.bincount(tenths, weights) for one in (scores, truth)
    )
    curves = {
        ("ROC", "False positive rate", "True positive rate"): roc_curve(truth, scores, sample_weight=weights)[
            :2
        ],
        ("Precision and recall", "Recall", "Precision"): (recall, precision),
        ("Calibration", "Mean score", "Share that are the same"): (stated, found),
    }
    figure = Figure(figsize=(10, 3.4))
    figure.subplots_adjust(0.06, 0.14, 0.99, 0.91, wspace=0.25)  # a layout engine would draw it twice
    for axes, ((title, across, up), points) in zip(figure.subplots(1, 3), curves.items(), strict=True):
        axes.plot(*points, color=FOR, marker="o" if title == "Calibration" else "")
        axes.set(title=title, xlabel=across, ylabel=up, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
        axes.spines[["top", "right"]].set_visible(False)
    axes.plot((0, 1), (0, 1), color="grey", linestyle=":")
    return figure
