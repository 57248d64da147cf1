"""Results as Markdown: a table of figures, and each target beside what was reached."""

import statistics
from collections.abc import Iterable
from pathlib import Path

from .benchmark import Benchmark
from .results import EXACT, FAST_MATH, Result, Target, fraction

SLOWEST = 0.98  # Of the exact build's speed.
MEAN_BUDGET, MEAN_GOALS = "1%", {"suite": 5}
BEGIN, END = "<!-- results: written by benchmarks/run.py -->\n", "<!-- end of results -->\n"

Measured = list[tuple[Benchmark, Result]]


def _table(titles: list[str], rows: Iterable[list[str]]) -> str:
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (titles, ["---"] * len(titles), *rows))


def _show(value: float | None, unit: str) -> str:
    if value is None:
        return ""
    number = 100 * value if unit == "%" else value
    digits = f"{number:,.0f}" if abs(number) >= 1000 else f"{number:.3g}"
    return digits + unit.replace("x", "\N{MULTIPLICATION SIGN}", unit == "x")


def figures(measured: Measured) -> str:
    titles = [
        "Benchmark",
        "Build",
        "ms",
        "Over exact",
        "Over fast math",
        "Of the floor",
        "Error",
        "Run exactly",
        "Choice",
    ]
    rows = (
        [
            f"{benchmark.title} (`{benchmark.metric}`)" if build == EXACT else "",
            build,
            _show(each.milliseconds, ""),
            _show(result.speed_up(build), "x"),
            _show(result.speed_up(build, FAST_MATH), "x"),
            _show(each.floor_share, "%"),
            _show(each.error, "%"),
            _show(each.exact_share, "%"),
            each.choice,
        ]
        for benchmark, result in measured
        for build, each in result.builds.items()
        if build != FAST_MATH
    )
    gpus = ", ".join(sorted({result.gpu for _, result in measured}))
    return f"Measured on: {gpus}.\n\n{_table(titles, rows)}"


def _budget_targets(measured: Measured) -> list[tuple[str, Target]]:
    """Of those that every benchmark has at every budget: the misses, or else the nearest to a miss."""
    errors, speeds = [], []
    for benchmark, result in measured:
        for budget in benchmark.budgets:
            error = result.builds[budget].error
            share = float("nan") if error is None else error / fraction(budget)
            errors.append(
                (benchmark.title, Target(f"error at {budget}, of the budget", share, 1, "%", at_most=True))
            )
            speeds.append(
                (benchmark.title, Target(f"speed-up at {budget}", result.speed_up(budget), SLOWEST))
            )
    shown = []
    for rows, worst in ((errors, max), (speeds, min)):
        title, target = worst(rows, key=lambda row: row[1].reached)
        shown += [row for row in rows if not row[1].is_met] or [(f"The worst of all: {title}", target)]
    return shown


def targets(measured: Measured, catalogue: list[Benchmark]) -> list[tuple[str, Target]]:
    rows = [(each.title, target) for each, result in measured for target in each.targets(result)]
    rows += _budget_targets(measured)
    for group, goal in MEAN_GOALS.items():
        if gains := [result.speed_up(MEAN_BUDGET) for each, result in measured if each.group == group]:
            whom = f"{len(gains)} of the {group}'s {sum(each.group == group for each in catalogue)}"
            mean = statistics.geometric_mean(gains)
            rows.append((whom, Target(f"geometric mean of the speed-ups at {MEAN_BUDGET}", mean, goal)))
    return rows


def summary(measured: Measured, catalogue: list[Benchmark]) -> str:
    rows = (
        [
            title,
            target.what,
            f"{'≤' if target.at_most else '≥'} {_show(target.goal, target.unit)}",
            _show(target.reached, target.unit),
            "met" if target.is_met else "**missed**",
        ]
        for title, target in targets(measured, catalogue)
    )
    return f"{figures(measured)}\n{_table(['Benchmark', 'Figure', 'Target', 'Reached', ''], rows)}"


def for_manual(measured: Measured, catalogue: list[Benchmark]) -> str:
    """The same figures, without the targets."""
    rows = (
        [title, each.what, _show(each.reached, each.unit)] for title, each in targets(measured, catalogue)
    )
    return f"{figures(measured)}\n{_table(['Benchmark', 'Figure', 'Value'], rows)}"


def write_into(page: Path, text: str) -> None:
    """Replaces what lies between the page's two markers."""
    before, _, rest = page.read_text(encoding="utf-8").partition(BEGIN)
    _, end, after = rest.partition(END)
    if not end:
        raise SystemExit(f"{page} lacks the lines {BEGIN.strip()} and {END.strip()}")
    page.write_text(f"{before}{BEGIN}\n{text}\n{END}{after}", encoding="utf-8")
