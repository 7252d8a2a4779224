"""Draws what `tests.bench.sync --save` measured: `python -m tests.bench.chart FIGURES IMAGE`."""

import json
import sys
from pathlib import Path

from matplotlib.figure import Figure

BARS = {"reader": ("reader, in process", "#a9b1bd"), "workers": ("podsync, through workers", "#2563c9")}


def draw(costs, path):
    figure = Figure(figsize=(8, 3.4), dpi=140, layout="constrained")
    axes = figure.subplots()
    for offset, (name, (label, color)) in zip((-0.2, 0.2), BARS.items(), strict=True):
        rows = [row + offset for row in range(len(costs))]
        bars = axes.barh(rows, [cost[name] for cost in costs.values()], 0.38, label=label, color=color)
        axes.bar_label(bars, fmt="%.1f", padding=3)
    axes.set_yticks(range(len(costs)), list(costs))
    axes.set(xlabel="CPU ms per real feed")
    axes.invert_yaxis()
    axes.margins(x=0.08)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(path)


if __name__ == "__main__":
    draw(json.loads(Path(sys.argv[1]).read_text())["real"], sys.argv[2])
