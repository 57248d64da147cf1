"""Fits the polynomials of a layout's cells, and finds how far each is from its allowance."""

from dataclasses import dataclass

import numpy as np

from ..allowance import Allowance
from ..dataset import Dataset
from ..job import Job
from ..oracle import computed
from ..placing import settled
from ..samples import Rows
from ..values import Array, is_written
from .grid import Layout
from .polynomials import blame, exponents, least_squares, nodes

SAMPLES_PER_TERM = (2.5, 8)  # With no oracle, a cell needs so many samples, and uses up to so many.
CHUNK = 1 << 22  # Numbers in the matrices that are solved together.
DROPPED_DIGITS = 0.004  # Of the allowance: what a cell loses so that its numbers are short.
MOST_WEIGHT = 100.0


@dataclass(frozen=True)
class CellFits:
    coefficients: Array  # By output, term and cell.
    loads: Array  # The worst point's error over its allowance.
    blame: Array  # By cell and variable.


@dataclass(frozen=True)
class CellFitter:
    job: Job
    dataset: Dataset
    allowance: Allowance

    def fit(self, layout: Layout, cells: Array) -> CellFits:
        """`cells` are sorted. Raises OracleError."""
        step = max(CHUNK // (8 * layout.terms**2), 1)
        parts = [self._fit(layout, cells[first : first + step]) for first in range(0, len(cells), step)]
        return CellFits(
            np.concatenate([part.coefficients for part in parts], axis=2),
            np.concatenate([part.loads for part in parts]),
            np.concatenate([part.blame for part in parts]),
        )

    def loads(self, exact: Array, values: Array) -> Array:
        """Each call's, from arrays whose first axis is the outputs."""
        loads = []
        for index, (wanted, given) in enumerate(zip(exact, values, strict=True)):
            shares = np.nan_to_num(
                np.abs(given - wanted) / self.allowance.of(index, wanted), nan=np.inf, posinf=np.inf
            )
            loads.append(
                np.where(
                    (given == wanted) | ~is_written(wanted) | (np.isnan(given) & np.isnan(wanted)), 0, shares
                )
            )
        return np.asarray(np.max(loads, axis=0))

    def edge_calls(self, layout: Layout, cells: Array) -> Rows:
        """Calls just beyond the cells' faces. Rounding may put them inside, on the wrong side of a jump."""
        count = len(layout.variables)
        faces = np.hstack(
            [np.where(np.eye(count, dtype=bool), side, 0.5) for side in (-1e-9, -1e-30, 0, 1, 1 + 1e-9)]
        )
        inputs = self._inputs_at(layout, cells, faces).reshape(len(self.job.inputs), -1)
        return computed(self.job, inputs[:, self.dataset.admits(inputs)])

    def _inputs_at(self, layout: Layout, cells: Array, shares: Array) -> Array:
        """By input, cell and point."""
        domain, rows = self.dataset.domain, iter(shares)
        inputs = np.array([np.full((len(cells), shares.shape[1]), span.ends[0]) for span in domain])
        along = np.unravel_index(cells, [axis.cells for axis in layout.axes]) if layout.axes else ()
        for axis, own in zip(layout.axes, along, strict=True):
            inputs[axis.input] = axis.values_in(own[:, None], next(rows) if axis.is_variable else np.zeros(1))
        return settled(domain, inputs)

    def _nodes(self, layout: Layout, cells: Array) -> tuple[Array, Array]:
        shares = nodes(len(layout.variables), layout.degree).copy()
        for row, axis in zip(
            shares, layout.variables, strict=True
        ):  # Rounding must not take a node out of its cell.
            reach = 2 * axis.scale if axis.is_by_octaves else abs(axis.offset) + axis.cells
            margin = min(4 * float(np.finfo(axis.kind).eps) * reach + 1e-9, 0.02)
            row[:] = margin + (1 - 2 * margin) * row
        inputs = self._inputs_at(layout, cells, shares)
        outputs = computed(self.job, inputs.reshape(len(inputs), -1)).outputs
        return inputs, outputs.reshape(-1, *inputs.shape[1:])

    def _samples(self, layout: Layout, cells: Array) -> tuple[Array, Array]:
        """Where a cell has too few, those of other cells fill its row."""
        rows = self.dataset.fit
        found = layout.locate(rows.inputs)[0]
        order = np.argsort(found, kind="stable")
        count = max(
            int(SAMPLES_PER_TERM[1] * layout.terms), min(len(rows) // layout.cells, 2 * layout.terms**2)
        )
        picks = order[
            (np.searchsorted(found[order], cells)[:, None] + np.arange(min(count, len(rows)))) % len(rows)
        ]
        return rows.inputs[:, picks], rows.outputs[:, picks]

    def _fit(self, layout: Layout, cells: Array) -> CellFits:
        inputs, exact = self._nodes(layout, cells) if self.job.oracle else self._samples(layout, cells)
        found, places = layout.locate(inputs)
        inside = found == cells[:, None]
        places = [np.where(inside, each, 0) for each in places]
        solved = [self._solve(layout, index, places, own, inside) for index, own in enumerate(exact)]
        coefficients = np.array([each.T for each, _ in solved]).astype(layout.kind)
        values = layout.results(coefficients[..., None], places, exact)
        loads = np.where(
            inside, np.where(np.isnan(values).any(axis=0), np.inf, self.loads(exact, values)), 0
        ).max(axis=1)

        needed = 1 if self.job.oracle or not places else SAMPLES_PER_TERM[0] * layout.terms
        is_sound = (inside.sum(axis=1) >= needed) & np.all([sound for _, sound in solved], axis=0)
        loads = np.where(is_sound & np.isfinite(coefficients).all(axis=(0, 1)), loads, np.inf)
        if len(places) < 2:
            return CellFits(coefficients, loads, np.ones((len(cells), len(places))))
        shares = (
            (given - wanted) / self.allowance.of(index, wanted)
            for index, (wanted, given) in enumerate(zip(exact, values, strict=True))
        )
        parts = [
            blame(places, layout.degree, np.where(inside & np.isfinite(each), each, 0)) for each in shares
        ]
        return CellFits(coefficients, loads, np.max(parts, axis=0))

    def _solve(
        self, layout: Layout, index: int, places: list[Array], exact: Array, inside: Array
    ) -> tuple[Array, Array]:
        """One output's coefficients by cell and term, and the cells in which they can be relied on."""
        column = layout.columns[index]
        targets, counted = column.encode(exact), inside & is_written(exact)
        usable = counted & np.isfinite(targets)
        # Near a zero between two points, less may be allowed than at any of them.
        crosses = np.asarray((usable & (exact < 0)).any(axis=1) & (usable & (exact > 0)).any(axis=1))
        is_sound = ((usable == inside).all(axis=1) | ~counted.any(axis=1)) & ~(
            crosses & self.job.bounds_every_call & (self.allowance.of(index, np.zeros(1)) < 1e-44)
        )
        allowed = np.where(
            usable,
            self.allowance.of(index, np.where(crosses[:, None], 0, exact)) / column.slope(exact),
            np.inf,
        )
        least = np.maximum(
            np.nan_to_num(allowed, nan=np.inf, posinf=np.inf).min(axis=1, keepdims=True), 1e-300
        )
        weights = np.where(usable, np.clip(np.nan_to_num(least / allowed, nan=1), 1 / MOST_WEIGHT, 1), 0)
        solution = least_squares(places, layout.degree, np.where(usable, targets, 0), weights)
        steps = (
            DROPPED_DIGITS
            * least
            * 2.0 ** exponents(len(places), layout.degree).sum(axis=1)
            / layout.terms**0.5
        )
        return _shortened(solution, steps), is_sound


def _shortened(numbers: Array, steps: Array) -> Array:
    """Rounded to a power of ten that is no larger than the step, where that is exact."""
    digits = np.maximum(np.ceil(-np.log10(steps)), 0)
    units = 10.0 ** np.minimum(digits, 22)
    return np.where(
        (digits <= 22) & (np.abs(numbers) * units < 2.0**53), np.round(numbers * units) / units + 0.0, numbers
    )
