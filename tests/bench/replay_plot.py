"""Draws the trade-off between requests and delay."""

from importlib import import_module

LINE, OTHERS = "#1f6fb2", "#b3471d"


def plot(peers, curve, path):
    # matplotlib comes with the `bench` extra, and only the plot needs it.
    figure = import_module("matplotlib.figure").Figure(figsize=(9, 4), layout="constrained")
    titles = {"mean": "Mean delay, minutes", "p95": "95th-percentile delay, minutes"}
    for axes, (measure, title) in zip(figure.subplots(1, 2, sharey=True), titles.items(), strict=True):
        ours = {f"{effort:g}": (run.per_day, getattr(run, measure)) for effort, run in curve.items()}
        others = {name: (run.per_day, getattr(run, measure)) for name, run in peers.items()}
        axes.loglog(*zip(*ours.values(), strict=True), "o-", color=LINE, label="podsync, by effort")
        axes.loglog(*zip(*others.values(), strict=True), "s", color=OTHERS, label="other formulas")
        _label(axes, ours, LINE, below=ours)
        _label(axes, others, OTHERS, below={"Hourly"})
        _frame(axes, title)
    figure.axes[0].legend(frameon=False)
    figure.savefig(path, dpi=110)


def _label(axes, points, color, below):
    for name, point in points.items():
        offset = (0, -14 if name in below else 7)
        axes.annotate(name, point, offset, textcoords="offset points", color=color, ha="center", size=9)


def _frame(axes, title):
    axes.set(title=title, xlabel="Requests per feed per day", xlim=(0.7, 60), ylim=(4, 2500))
    for axis, ticks in (axes.xaxis, (1, 2, 4, 8, 16, 32)), (axes.yaxis, (5, 15, 30, 60, 180, 600, 1440)):
        axis.set_ticks(ticks, labels=[str(tick) for tick in ticks])
    axes.minorticks_off()
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
