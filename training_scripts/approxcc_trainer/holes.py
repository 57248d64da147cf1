"""Cuts holes round the calls that a network cannot fit, so that they run exactly."""

from dataclasses import dataclass

import numpy as np

from .dataset import Dataset
from .formula import MAX_DEPTH, Formula, all_of, apply, depth, evaluate, is_narrow
from .job import Job
from .values import Array

MAX_HOLES = 6  # At a time.
MAX_BAD_CALLS = 4096
MAX_TYPICAL_CALLS = 65536
REACHES = (0.0002, 0.002, 0.01, 0.05)  # Bad calls with so few typical ones between them share a hole.
SHORTLIST = 4
MAX_SIDES = 3
MAX_FURTHER_AXES = 24
PADDING = 0.15


@dataclass(frozen=True)
class _Axis:
    """An input or a seam."""

    value: Formula
    is_narrow: bool
    bad: Array
    typical: Array
    ordered: Array  # The typical values.


@dataclass(frozen=True)
class _Hole:
    sides: tuple[Formula, ...]
    bad: Array  # Which calls it holds.
    typical: Array


def cut_holes(job: Job, dataset: Dataset, bad: Array, most_share: float) -> tuple[list[Formula], Array]:
    """Holes with at most that share of the calls, and which of the inputs `bad`, worst first, they hold."""
    typical = np.hstack([rows.inputs[:, rows.typical] for rows in (dataset.fit, dataset.choose.rows)])
    typical = typical[:, :MAX_TYPICAL_CALLS]
    some = np.union1d(
        np.arange(min(bad.shape[1], 256)), np.linspace(0, bad.shape[1] - 1, MAX_BAD_CALLS, dtype=int)
    )
    axes = _axes(job, dataset, bad[:, some], typical)
    holes: list[Formula] = []
    left, taken = np.ones(len(some), bool), np.zeros(typical.shape[1], bool)
    allowed = max(most_share * len(taken), 2)
    while left.any() and len(holes) < MAX_HOLES:
        hole = _best_hole(axes, left, taken, allowed)
        if hole is None:
            break
        holes.append(all_of(list(hole.sides)))
        left, taken = left & ~hole.bad, taken | hole.typical
    held = np.zeros(bad.shape[1], bool)
    for each in holes:
        held |= evaluate(each, bad) != 0
    return holes, held


def _axes(job: Job, dataset: Dataset, bad: Array, typical: Array) -> list[_Axis]:
    domain = dataset.domain
    inputs: list[Formula] = [(f"in{index}",) for index, span in enumerate(domain) if span.low < span.high]
    axes = []
    for value in dict.fromkeys([*inputs, *(seam for seam in job.seams if depth(seam) <= MAX_DEPTH - 2)]):
        of_bad, of_typical = evaluate(value, bad), evaluate(value, typical)
        if not np.isnan(of_bad).any() and not np.isnan(of_typical).any():
            narrow = is_narrow(value, lambda index: domain[index].is_narrow)
            axes.append(_Axis(value, narrow, of_bad, of_typical, np.sort(of_typical)))
    return axes


def _best_hole(axes: list[_Axis], left: Array, taken: Array, allowed: float) -> _Hole | None:
    """Round the worst call that is left: the one with most bad calls for its typical ones."""

    def merit(hole: _Hole) -> float:
        cost = np.count_nonzero(hole.typical & ~taken) + allowed / MAX_HOLES
        return float(np.count_nonzero(hole.bad & left) / cost / (1 + sum(map(len, hole.sides)) / 100))

    everything = _Hole((), np.ones(len(left), bool), np.ones(len(taken), bool))
    holes = []
    for reach in REACHES:
        slabs = [_narrowed(everything, axis, _cluster(axis, left, reach)) for axis in axes]
        for slab in sorted((slab for slab in slabs if slab.sides), key=merit, reverse=True)[:SHORTLIST]:
            holes.append(slab)
            for _ in range(MAX_SIDES - 1):
                inner = holes[-1]
                boxes = (_narrowed(inner, axis, inner.bad & left) for axis in axes[:MAX_FURTHER_AXES])
                box = max(boxes, key=merit)
                if merit(box) < 1.2 * merit(inner):
                    break
                holes.append(box)
    affordable = [hole for hole in holes if np.count_nonzero(hole.typical | taken) <= allowed]
    return max((hole for hole in affordable if hole.bad[left.argmax()]), key=merit, default=None)


def _cluster(axis: _Axis, left: Array, reach: float) -> Array:
    """The bad calls that a chain of short steps along the axis joins to the worst."""
    calls = np.flatnonzero(left)
    ranks = np.searchsorted(axis.ordered, axis.bad[calls])
    order = np.argsort(ranks, kind="stable")
    runs = np.empty(len(calls), int)
    runs[order] = np.cumsum(np.diff(ranks[order], prepend=ranks.min()) > reach * len(axis.ordered))
    cluster = np.zeros(len(left), bool)
    cluster[calls[runs == runs[0]]] = True
    return cluster


def _narrowed(hole: _Hole, axis: _Axis, calls: Array) -> _Hole:
    """Adds sides round these bad calls. They lie between typical calls, so that none gives one away."""
    ordered, values = axis.ordered, axis.bad[calls]
    first, last = (
        np.searchsorted(ordered, values.min(), "left"),
        np.searchsorted(ordered, values.max(), "right"),
    )
    padding = int(PADDING * (last - first)) if values.min() < values.max() else 0
    kind = np.float32 if axis.is_narrow else np.float64
    sides, bad, typical = list(hole.sides), hole.bad, hole.typical
    if first - padding > 0:
        outer = ordered[first - padding - 1]
        inner = min(values.min(), ordered[min(np.searchsorted(ordered, outer, "right"), len(ordered) - 1)])
        low = float(kind(0.9 * outer + 0.1 * inner))
        sides.append(apply("<", axis.is_narrow, low, axis.value))
        bad, typical = bad & (low < axis.bad), typical & (low < axis.typical)
    if last + padding < len(ordered):
        outer = ordered[last + padding]
        inner = max(values.max(), ordered[max(np.searchsorted(ordered, outer, "left") - 1, 0)])
        high = float(kind(0.9 * outer + 0.1 * inner))
        sides.append(apply("<", axis.is_narrow, axis.value, high))
        bad, typical = bad & (axis.bad < high), typical & (axis.typical < high)
    is_finite = all(np.isfinite(token) for side in sides for token in side if isinstance(token, float))
    return _Hole(tuple(sides), bad, typical) if is_finite and (bad & calls).any() else hole
