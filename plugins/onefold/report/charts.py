"""The report's charts, as SVG to put inside a page."""

import io
import re
from typing import Any

import matplotlib
import numpy as np
import polars as pl
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from onefold.evaluation.evidence import Basis, Evidence
from onefold.tracking.chart import AGAINST, FOR, curves_chart, save

COLOURS = {"no_match": "#a9b1ba", "review": "#e0a030", "match": FOR}
MOST_MONTHS = 36


def inline(figure: Figure) -> Markup:
    """Its text stays text, which matplotlib escapes and the browser draws in its own fonts."""
    drawn = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        save(figure, drawn, format="svg", transparent=True)
    return Markup(re.sub(r"(?s)^.*?(?=<svg)|<metadata>.*?</metadata>", "", drawn.getvalue()))


def histogram(pairs: pl.DataFrame) -> Figure:
    figure, axes = _one_plot("Score", "Pairs (logarithmic)")
    scores = [pairs.filter(decision=decision)["score"].to_numpy() for decision in COLOURS]
    # Side by side, since the parts of a stack would mislead on this scale.
    axes.hist(scores, np.linspace(0, 1, 21), color=list(COLOURS.values()), label=list(COLOURS), log=True)
    axes.set(xlim=(0, 1), xticks=np.linspace(0, 1, 11), ylim=(0.7, max(10, 2 * pairs.height)))
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.minorticks_off()
    axes.legend(frameon=False, ncols=3, loc="upper center")
    return figure


def curves(evidence: Evidence) -> Figure | None:
    """None unless there are both links and other pairs. Each pair is a link as far as its chance says."""
    chance = evidence.known.chance()
    if not 0 < chance.sum() < len(chance):
        return None
    truth, weights = np.repeat([True, False], len(chance)), np.concatenate([chance, 1 - chance])
    # An audit knows one rate for a band, which set against the scores inside it would look like a bad model.
    score = pl.mean("score").over("band") if evidence.basis == Basis.AUDIT else pl.col("score")
    scores, counts = evidence.pairs.select(score).to_series().to_numpy(), weights > 0
    figure = curves_chart(truth[counts], np.tile(scores, 2)[counts], weights[counts])
    roc, precision_recall, _ = figure.axes
    # A good model's curves hug one corner, which is where to look.
    for axes in (roc, precision_recall):
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
        axes.locator_params(nbins=4)
    span = 1 - chance.mean()
    near_one = (1 - span * 1.02, 1 + span * 0.02)
    roc.set(ylim=near_one)
    precision_recall.set(xlim=near_one, ylim=near_one)
    return figure


def trend(months: list[Any]) -> Figure:
    """Without the first month, whose matches are the whole backlog."""
    figure, axes = _one_plot("", "Pairs")
    shown = months[1:][-MOST_MONTHS:]
    names = [row.month for row in shown]
    axes.bar(names, [row.gained for row in shown], 0.5, color=FOR, label="newly matched")
    axes.bar(names, [-row.withdrawn for row in shown], 0.5, color=AGAINST, label="withdrawn")
    axes.margins(x=max(0.02, 0.5 / len(names)))
    axes.set_xticks(names[:: len(names) // 10 + 1])
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.yaxis.set_major_formatter(lambda count, _: f"{abs(count):,.0f}")
    figure.legend(frameon=False, ncols=2, loc="outside upper center")
    return figure


def _one_plot(across: str, up: str) -> tuple[Figure, Any]:
    figure = Figure(figsize=(10, 2.9), layout="constrained")
    axes = figure.subplots()
    axes.set(xlabel=across, ylabel=up, axisbelow=True)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color="#e6e9ed")
    return figure, axes
