"""Looks for the quickest table that meets the budget."""

import math
from dataclasses import replace

import numpy as np

from ..acceptance import model_load
from ..allowance import Allowance
from ..coverage import covered
from ..dataset import Dataset, divide
from ..gauges import as_judged
from ..hunt import hunt
from ..job import Job, JobError
from ..limits import limits_of
from ..measurements import measurements
from ..model import Json
from ..samples import Rows
from ..values import Array, arithmetic_of
from ..verdict import judged, result, too_dear
from .axes import Axis, axis_options
from .cells import CellFitter
from .grid import MAX_COEFFICIENTS, Column, Layout, Table
from .sizing import MOST_EXACT, Sizer, refined

MAX_VARIABLES = 3
MAX_DEGREES = (0, 11, 8, 6)  # By the count of variables.
TIGHTEST_IN_FLOAT = 3e-7
FLOAT_IS_AMPLE = 1e-3
REFINEMENTS = 4
TIGHTENINGS = 4
LOOSENINGS = 2
WASTEFUL_LOAD, AIMED_LOAD = 0.3, 0.7
MOST_SLACK = 8.0
HUNTS = 6
MAX_VARIED_OUTPUTS = 4


def fit_table(job: Job, samples: Rows) -> Json:
    """Raises OracleError."""
    dataset = covered(job, divide(job, samples, whole_box=job.oracle is not None and job.bounds_every_call))
    axes = [axis_options(index, span) for index, span in enumerate(dataset.domain) if span.low < span.high]
    if (count := sum(options[0].is_variable for options in axes)) > MAX_VARIABLES:
        return result(
            "over-budget", f"{count} of its inputs vary, and a table takes up to {MAX_VARIABLES}", []
        )
    is_relative = all(output.metric != "max_abs" for output in job.outputs)
    has_double = any(output.type == "double" for output in job.outputs)
    is_double = has_double and is_relative and job.budget < TIGHTEST_IN_FLOAT
    verdict = _fit_in(job, dataset, axes, is_double)
    # Cells that run exactly may be those in which float is not enough.
    if (
        has_double
        and not is_double
        and not job.kept
        and job.budget < FLOAT_IS_AMPLE
        and _may_gain_by_double(verdict)
    ):
        verdict = min(verdict, _fit_in(job, dataset, axes, is_double=True), key=_rank)
    return verdict


def _rank(verdict: Json) -> tuple[bool, float]:
    return verdict["choice"] is None, min((each["cost"] for each in verdict["candidates"]), default=math.inf)


def _may_gain_by_double(verdict: Json) -> bool:
    return verdict["outcome"] == "over-budget" or any([] in each["cells"] for each in verdict["candidates"])


def _fit_in(job: Job, dataset: Dataset, axes: list[list[Axis]], is_double: bool) -> Json:
    """Cells are sized by their worst calls, which can leave an average far under its budget."""
    slack = 1.0
    verdict, load = _fit_with_slack(job, dataset, axes, is_double, slack)
    for _ in range(0 if job.bounds_every_call or job.kept else LOOSENINGS):
        if load > WASTEFUL_LOAD or slack == MOST_SLACK:
            break
        slack = min(slack * AIMED_LOAD / load, MOST_SLACK)
        coarser, load = _fit_with_slack(job, dataset, axes, is_double, slack)
        if load > 1 or _rank(coarser) >= _rank(verdict):
            break
        verdict = coarser
    return verdict


def _fit_with_slack(
    job: Job, dataset: Dataset, axes: list[list[Axis]], is_double: bool, slack: float
) -> tuple[Json, float]:
    """Also gives the table's load."""
    search = _Search(job, dataset, slack)
    layout = search.kept_layout(axes) if job.kept else search.best_layout(axes, is_double)
    if layout.size > MAX_COEFFICIENTS:
        reason = f"its table would have more than {MAX_COEFFICIENTS:,} coefficients"
        return result("over-budget", reason, []), math.inf
    if layout.cost() > job.max_cost:
        return too_dear(job, "its table", layout.cost()), math.inf
    table, load, worst = search.build(layout)
    if (share := search.exact_share(table)) > MOST_EXACT:
        reason = f"{share:.1%} of the calls lie in cells that miss the budget, even in the best table"
        return result("over-budget", reason, []), math.inf
    logarithmic = {axis.input for axis in table.layout.axes if axis.transform == "log"}
    described = measurements(job, dataset, table, table.layout.cost(), worst, logarithmic) | table.described()
    return judged(job, dataset, described, load, "table"), load


class _Search:
    def __init__(self, job: Job, dataset: Dataset, slack: float) -> None:
        self._job, self._dataset = job, dataset
        self._allowance = Allowance(job, dataset)
        self._allowance.slack = slack
        self._fitter = CellFitter(job, dataset, self._allowance)
        self._sizer = Sizer(self._fitter)
        self._columns = tuple(map(Column, job.outputs, limits_of(job, dataset)))

    def kept_layout(self, axes: list[list[Axis]]) -> Layout:
        kept = self._job.kept or {}
        if [each["input"] for each in kept["axes"]] != [options[0].input for options in axes]:
            raise JobError("other inputs vary now")
        chosen = []
        for old, options in zip(kept["axes"], axes, strict=True):
            alike = [axis for axis in options if axis.transform == old["transform"]]
            if not alike:
                raise JobError(f"the values of '{options[0].span.input.name}' now need another transform")
            origin, knee = old.get("origin", 0), old.get("knee", 0)
            chosen.append(
                min(alike, key=lambda axis: (abs(axis.origin - origin), abs(axis.knee - knee))).cut_exactly(
                    old["cells"]
                )
            )
        columns = (
            replace(column, transform=old["transform"], parameter=old["parameter"])
            for column, old in zip(self._columns, kept["outputs"], strict=True)
        )
        return Layout(tuple(chosen), tuple(columns), kept["degree"], kept["precision"] == "fp64")

    def best_layout(self, axes: list[list[Axis]], is_double: bool) -> Layout:
        """The transforms are chosen one by one at a middling degree, and then the degree."""
        first = Layout(tuple(options[0] for options in axes), self._columns, 0, is_double)
        most = MAX_DEGREES[len(first.variables)]
        best = self._sizer.size(replace(first, degree=min(5 if is_double else 3, most)))

        def try_out(layout: Layout) -> None:
            nonlocal best
            if layout.cost(cells=1) < best.cost:
                best = min(best, self._sizer.size(layout), key=lambda each: each.cost)

        for index in range(min(len(self._columns), MAX_VARIED_OUTPUTS)):
            columns = best.layout.columns
            try_out(
                replace(best.layout, columns=(*columns[:index], self._curved(index), *columns[index + 1 :]))
            )
        for index, options in enumerate(axes):
            for axis in options[1:]:
                try_out(
                    replace(
                        best.layout, axes=(*best.layout.axes[:index], axis, *best.layout.axes[index + 1 :])
                    )
                )
        start = best.layout
        for degree in range(1, most + 1):
            # A higher degree that loads no more is more accurate for nothing.
            is_full = (
                degree == most
                or replace(start, degree=degree + 1).vectors > replace(start, degree=degree).vectors
            )
            if is_full and degree != start.degree:
                try_out(replace(start, degree=degree))
        return best.layout

    def _curved(self, index: int) -> Column:
        column, (low, high) = self._columns[index], self._dataset.output_ends[index]
        if low > 0 or high < 0:
            return replace(column, transform="log", parameter=1.0 if low > 0 else -1.0)
        knee = max(column.output.own_floor or self._dataset.output_sizes[index], 1e-30)
        return replace(column, transform="asinh", parameter=float(arithmetic_of(column.output.type)(knee)))

    def exact_share(self, table: Table) -> float:
        rows = self._dataset.choose.rows
        return float(table.outputs(rows)[1][rows.typical].mean())

    def build(self, layout: Layout) -> tuple[Table, float, tuple[float, ...]]:
        """The table, its load, and each output's largest error in a search for it."""
        for _ in range(TIGHTENINGS):
            table = self._filled(layout)[0] if self._job.kept else self._refined(layout)
            worst = self._hunt(table) if self._job.oracle and self.exact_share(table) <= MOST_EXACT else ()
            if (load := model_load(self._job, self._dataset, table)) <= 1:
                break
            self._allowance.slack /= min(1.15 * load, 16)
            layout = table.layout
        return table, load, worst

    def _filled(self, layout: Layout) -> tuple[Table, Array]:
        fits = self._fitter.fit(layout, np.arange(layout.cells))
        table, loads = Table(layout, fits.coefficients, fits.loads > 1), fits.loads.copy()
        rows = self._dataset.known
        np.maximum.at(
            loads, layout.locate(rows.inputs)[0], self._fitter.loads(rows.outputs, table.outputs(rows)[0])
        )
        return replace(table, is_exact=loads > 1), loads

    def _refined(self, layout: Layout) -> Table:
        """Only the whole table shows the few cells that are worst."""
        tried: list[tuple[float, Table]] = []
        while len(tried) < REFINEMENTS and all(table.layout != layout for _, table in tried):
            table, loads = self._filled(layout)
            loads = loads[layout.locate(self._sizer.calls)[0]]
            tried.append((self._sizer.cost(layout.cost(), float(np.mean(loads > 1))), table))
            factor = self._sizer.best_factor(layout, 1.1 * loads)
            if (
                factor <= 1
                or tried[-1][0] < 1.02 * layout.cost()
                or tried[-1][0] > min(cost for cost, _ in tried)
            ):
                break
            layout = refined(layout, np.full(len(layout.variables), factor))
        return min(tried, key=lambda pair: pair[0])[1]

    def _mark(self, table: Table, rows: Rows) -> bool:
        """Gives up the cells in which one of these calls has too large an error. True if there are any."""
        is_bad = self._fitter.loads(rows.outputs, as_judged(self._job, rows, table.outputs(rows)[0])) > (
            1.25 if self._job.bounds_every_call else 4
        )
        table.is_exact[table.layout.locate(rows.inputs[:, is_bad])[0]] = True
        return bool(is_bad.any())

    def _hunt(self, table: Table) -> tuple[float, ...]:
        random = np.random.default_rng([self._job.seed, 1])
        if table.layout.variables:
            self._mark(table, self._fitter.edge_calls(table.layout, np.flatnonzero(~table.is_exact)))
        for _ in range(HUNTS):
            catch = hunt(self._job, self._dataset, table, random)
            self._mark(table, catch.rows)
            if catch.load <= 1:
                break
        return catch.worst
