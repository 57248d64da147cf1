"""Finds how many cells a table needs, from the few that some calls fall into."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..cost import fallback_cost
from ..values import Array
from .cells import CellFitter
from .grid import MAX_COEFFICIENTS, Layout

MOST_EXACT = 0.045  # Of the calls.
GUIDES = (64, 256, 192, 128)  # By the count of variables.
FIRST_CELLS = (1, 24, 8, 4)
ROUNDS = 6
FACTORS = 2.0 ** np.arange(-2, 4.01, 0.125)
ROOM = 1.25  # Other cells are worse than those that were tried.
LEAST_EXACT_COST = 50.0  # Even where exact calls are cheap, a table should answer nearly all.


@dataclass(frozen=True)
class Estimate:
    layout: Layout
    cost: float  # With a penalty for too many exact calls, and for being far from the budget.


def refined(layout: Layout, factors: Array) -> Layout:
    """With so many times the cells along each variable, as far as the limit of size allows."""
    factors = factors * min(MAX_COEFFICIENTS / (layout.size * np.prod(factors)), 1) ** (
        1 / max(len(factors), 1)
    )
    while True:
        each = iter(factors)
        finer = replace(
            layout,
            axes=tuple(
                axis.cut(axis.cells * next(each)) if axis.is_variable else axis for axis in layout.axes
            ),
        )
        if finer.size <= MAX_COEFFICIENTS or factors.max(initial=0) < 1e-3:
            return finer
        factors = factors * 0.96


class Sizer:
    def __init__(self, fitter: CellFitter) -> None:
        self._fitter, self._job = fitter, fitter.job
        dataset = fitter.dataset
        parts = [dataset.choose.rows, *([dataset.cover.rows] if dataset.cover else [])]
        # The calls that a table should answer: the samples' kind twice as much as the rest of the domain.
        self.calls = np.hstack(
            [rows.inputs[:, rows.typical][:, : 16384 >> rank] for rank, rows in enumerate(parts)]
        )
        self.calls = self.calls[:, np.random.default_rng(self._job.seed).permutation(self.calls.shape[1])]

    def cost(self, own: float, share: float) -> float:
        exact_cost = max(self._job.exact_cost or 0, LEAST_EXACT_COST)
        return (
            own
            + fallback_cost(share, exact_cost, self._job.deferred)
            + exact_cost * 10 * max(share - MOST_EXACT, 0)
        )

    def best_factor(self, layout: Layout, loads: Array) -> float:
        """By how much finer cells should be along each variable, given the loads of some calls' cells."""
        count = len(layout.variables)

        def forecast(factor: float) -> float:
            # Cells round a pole do not converge, but they shrink.
            share = (
                np.mean(np.isfinite(loads) & (loads > factor ** (layout.degree + 1)))
                + np.mean(np.isinf(loads)) / factor
            )
            return self.cost(
                layout.cost(layout.cells * factor**count), min(float(share), 1)
            ) + 1e-3 * math.log(factor)

        most = max((MAX_COEFFICIENTS / layout.size) ** (1 / max(count, 1)), 1)
        factors = [*FACTORS[most > FACTORS], min(most, FACTORS[-1])]
        best = float(min(factors, key=forecast))
        return float(factors[-1]) if np.median(loads) > factors[-1] ** (layout.degree + 1) else best

    def size(self, layout: Layout) -> Estimate:
        """The best counts of cells for these transforms, degree and precision. Raises OracleError."""
        count = len(layout.variables)
        layout = refined(
            replace(layout, axes=tuple(axis.cut(FIRST_CELLS[count]) for axis in layout.axes)), np.ones(count)
        )
        tried: list[Estimate] = []
        while len(tried) < ROUNDS and all(each.layout != layout for each in tried):
            if layout.size > MAX_COEFFICIENTS:
                return min(tried, key=lambda each: each.cost, default=Estimate(layout, math.inf))
            cells, of_call = np.unique(layout.locate(self.calls[:, : GUIDES[count]])[0], return_inverse=True)
            fits = self._fitter.fit(layout, cells)
            loads = ROOM * fits.loads[of_call]
            share, distance = float(np.mean(loads > 1)), math.log(np.clip(np.median(loads), 1, 1e30))
            tried.append(Estimate(layout, self.cost(layout.cost(), share) + distance))
            factor = self.best_factor(layout, 1.1 * loads)
            layout = refined(layout, factor * _balance(layout, fits.blame[of_call], loads))
            if share == 0 and layout.cost() > tried[-1].cost - 0.03 * layout.vectors:
                break
        return min(tried, key=lambda each: each.cost)


def _balance(layout: Layout, blame: Array, loads: Array) -> Array:
    """Factors, whose product is 1, with which each variable would add the same to the error."""
    worst = np.isfinite(loads) & (loads >= np.quantile(np.where(np.isfinite(loads), loads, 0), 0.75))
    shares = blame[worst] / (blame[worst].sum(axis=1, keepdims=True) + 1e-300)
    if not shares.size:
        return np.ones(blame.shape[1])
    factors = np.maximum(shares.mean(axis=0), 1e-3) ** (1 / (layout.degree + 1))
    return np.asarray(factors / np.exp(np.log(factors).mean()))
