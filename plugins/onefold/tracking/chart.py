"""A chart of what each level of agreement weighs."""

from matplotlib.figure import Figure

FOR, AGAINST = "#2a7f62", "#c0442f"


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
    axes.set_title("Median weight of each level, in bits for the same person", fontsize=10)
    return figure
