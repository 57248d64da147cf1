"""The speed-ups as a chart."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from .benchmark import BUDGETS, TIGHT, TIGHTEST
from .results import FAST_MATH
from .summary import Measured

COLOURS = ("#9e9e9e", "#fdae6b", "#c6dbef", "#9ecae1", "#4292c6", "#08306b")
BAR = 0.15


def plot(measured: Measured, path: Path) -> None:
    figure = Figure(figsize=(8, 1.4 + 0.6 * len(measured)), layout="constrained")
    axes = figure.subplots()
    for index, (build, colour) in enumerate(
        zip((FAST_MATH, TIGHTEST, TIGHT, *BUDGETS), COLOURS, strict=True)
    ):
        shown = [(result, build if build == FAST_MATH else result.build_for(build)) for _, result in measured]
        gains = {row: result.speed_up(name) for row, (result, name) in enumerate(shown) if name}
        places = [row + (index - 2.5) * BAR for row in gains]
        label = build if build == FAST_MATH else f"budget {build}"
        bars = axes.barh(places, [gain - 1 for gain in gains.values()], BAR, 1, color=colour, label=label)
        axes.bar_label(bars, [f"{gain:.3g}" for gain in gains.values()], padding=2, fontsize=6)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_xlim(0.7 * min(axes.dataLim.x0, 1), 1.6 * max(axes.dataLim.x1, 10))
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_yticks(range(len(measured)), [benchmark.title for benchmark, _ in measured])
    axes.set_ylim(len(measured) - 0.5, -0.5)
    axes.set_xlabel(f"Speed-up over the exact build: {', '.join(sorted({each.gpu for _, each in measured}))}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=len(COLOURS) // 2, frameon=False)
    figure.savefig(path, dpi=130)
