"""The parts of recorded samples' box in which there are none, as conditions for the guard."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.ndimage import maximum_filter

from .domain import Domain
from .formula import Formula, absent_from, all_of, apply, evaluate, holds
from .placing import even_calls
from .values import Array

MAX_CALLS = 65536
PROBES = 8192
MAX_TABLE = 1024
MAX_CELLS = 32  # Along one input.
CALLS_PER_CELL = 16
MAX_GAPS = 8
LEAST_GAP = 1 / 64  # Of an input's range,
GAP_IN_SPACINGS = 40  # and in distances between the samples beside it.
NEIGHBOURS = 16
MAX_LEVELS = 256
CORRELATED = 0.6
MAX_PAIRS = 32
MAX_JOINT_INPUTS = 8
SLAB_MARGIN = 0.03
MAX_TESTS = 8


@dataclass(frozen=True)
class Void:
    condition: Formula
    miss: float = 0.0  # The share of fresh calls like the samples for which it holds all the same.


@dataclass(frozen=True)
class _Axis:
    value: Formula
    is_narrow: bool
    is_log: bool
    column: Array


@dataclass(frozen=True)
class _Cells:
    """An input, cut into cells."""

    index: Formula
    count: int
    is_flag: bool
    column: Array


def voids(domain: Domain, inputs: Array, is_covered: bool, random: np.random.Generator) -> list[Void]:
    """Where new samples will cover what the guard admits, only large voids are worth a test."""
    inputs = inputs[:, random.permutation(inputs.shape[1])]
    varying = [index for index, span in enumerate(domain) if span.low < span.high]
    flags = [_flag_cells(domain, index, inputs) for index in varying if domain[index].values]
    numbers = [index for index in varying if not domain[index].values]
    axes = [_axis(domain, index, inputs, _is_logarithmic(domain, index, inputs)) for index in numbers]
    found = [*_flag_voids(flags), *(void for axis in axes for void in _gaps(axis, is_covered))]

    count = int(np.clip(math.sqrt(inputs.shape[1] / CALLS_PER_CELL), 4, MAX_CELLS))
    cells = [_cells(axis, count, inputs) for axis in axes]
    pairs = [*combinations(cells, 2), *((flag, other) for flag in flags for other in cells)]
    emptiest = sorted(pairs, key=lambda pair: _occupied(pair, slice(MAX_CALLS)).mean())[:MAX_PAIRS]
    tables = [void for pair in emptiest if (void := _table_void(pair))]
    rare = 0.0 if is_covered else max(1e-3, 4 / inputs.shape[1])
    options = [*_slabs(domain, numbers, inputs), *(void for void in tables if void.miss <= rare)]
    probes = even_calls(domain, PROBES, random, [axis.is_log for axis in axes], numbers)
    return _with_best(found, options, probes, 0.2 if is_covered else 0.04)


def _with_best(found: list[Void], options: list[Void], probes: Array, least_share: float) -> list[Void]:
    """Adds the test that turns away most of what is still admitted, while that is a fair share of it."""
    admitted = np.ones(probes.shape[1], bool)
    for void in found:
        admitted &= ~holds(void.condition, probes)
    refused = [holds(void.condition, probes) for void in options]
    for _ in range(MAX_TESTS if options else 0):
        counts = [np.count_nonzero(each & admitted) for each in refused]
        best = int(np.argmax(counts))
        if counts[best] <= max(least_share * np.count_nonzero(admitted), 1):
            break
        found.append(options[best])
        admitted &= ~refused[best]
    return found


def _is_logarithmic(domain: Domain, index: int, inputs: Array) -> bool:
    span = domain[index]
    return span.is_wide_and_positive and bool(np.median(inputs[index]) < span.high / 6)


def _axis(domain: Domain, index: int, inputs: Array, is_log: bool) -> _Axis:
    value: Formula = (f"in{index}",)
    value = apply("log2", True, value) if is_log else value
    return _Axis(value, is_log or domain[index].is_narrow, is_log, evaluate(value, inputs))


def _cells(axis: _Axis, count: int, inputs: Array) -> _Cells:
    low, high = float(axis.column.min()), float(axis.column.max())
    shifted = apply("-", axis.is_narrow, axis.value, low)
    place = apply("*", axis.is_narrow, shifted, min((count - 0.02) / (high - low or 1.0), 1e37))
    index = apply("floor", True, apply("+", True, place, 0.01))
    return _Cells(index, count, False, np.clip(evaluate(index, inputs), 0, count - 1).astype(int))


def _flag_cells(domain: Domain, number: int, inputs: Array) -> _Cells:
    span, value = domain[number], (f"in{number}",)
    index = apply("-", span.is_narrow, value, span.low)
    if list(span.values) != [span.low + rank for rank in range(len(span.values))]:
        index = apply("<=", span.is_narrow, span.values[1], value)
        for each in span.values[2:]:
            index = apply("+", True, index, apply("<=", span.is_narrow, each, value))
    return _Cells(index, len(span.values), True, evaluate(index, inputs).astype(int))


def _occupied(cells: tuple[_Cells, ...], calls: slice) -> Array:
    """The cells with a sample, and their neighbours."""
    table = np.zeros([each.count for each in cells], bool)
    table[tuple(each.column[calls] for each in cells)] = True
    return np.asarray(maximum_filter(table, [1 if each.is_flag else 3 for each in cells], mode="constant"))


def _table_void(cells: tuple[_Cells, ...]) -> Void | None:
    table = _occupied(cells, slice(None))
    if table.all():
        return None
    index = cells[0].index
    for each in cells[1:]:
        index = apply("+", True, apply("*", True, index, each.count), each.index)
    missed = ~_occupied(cells, slice(0, None, 2))[tuple(each.column[1::2] for each in cells)]
    return Void(absent_from(table, index), float(missed.mean()) / 2)


def _flag_voids(flags: list[_Cells]) -> list[Void]:
    """Combinations that no sample had: of all flags if they are few, and else of each two."""
    together = math.prod(each.count for each in flags) <= MAX_TABLE
    groups = [tuple(flags)] if together else list(combinations(flags, 2))
    return [void for group in groups if len(group) > 1 and (void := _table_void(group))][: 4 * MAX_PAIRS]


def _gaps(axis: _Axis, is_covered: bool) -> Iterator[Void]:
    values, counts = np.unique(axis.column, return_counts=True)
    low, width = float(values[0]), float(np.ptp(values))
    if (
        not is_covered
        and len(values) <= MAX_LEVELS
        and counts.min() >= 4
        and np.any(values != np.rint(values))
    ):
        # A few levels, each seen many times: nothing is known between them.
        shifted = apply(
            "*", axis.is_narrow, apply("-", axis.is_narrow, ("in0",), low), (MAX_TABLE - 1) / width
        )
        table = np.zeros(MAX_TABLE, bool)
        for slack in (0.49, 0.51):
            table[(evaluate(shifted, values[None]) + slack).astype(int)] = True
        yield Void(absent_from(table, apply("+", True, (*axis.value, *shifted[1:]), 0.5)))
        return
    gaps = np.diff(values)
    for at in np.argsort(-gaps, kind="stable")[:MAX_GAPS]:
        before, after = gaps[max(at - NEIGHBOURS, 0) : at], gaps[at + 1 : at + 1 + NEIGHBOURS]
        below, above = (float(side.mean()) if len(side) else 0.0 for side in (before, after))
        if gaps[at] > max(LEAST_GAP * width, GAP_IN_SPACINGS * max(below, above)):
            start, end = values[at] + 12 * below, values[at + 1] - 12 * above
            narrow = axis.is_narrow
            yield Void(all_of([apply("<", narrow, start, axis.value), apply("<", narrow, axis.value, end)]))


def _slabs(domain: Domain, numbers: list[int], inputs: Array) -> Iterator[Void]:
    """Inputs that move together lie in a thin slab, in their values or in their logarithms."""
    positive = [index for index in numbers if domain[index].low > 1e-37 and domain[index].high < 1e37]
    for is_log, chosen in ((False, numbers), (True, positive)):
        axes = [axis for index in chosen if np.ptp((axis := _axis(domain, index, inputs, is_log)).column)]
        if len(axes) < 2:
            continue
        together = np.nan_to_num(np.corrcoef([axis.column[:MAX_CALLS] for axis in axes]))
        pairs = sorted(combinations(range(len(axes)), 2), key=lambda pair: -abs(together[pair]))[:MAX_PAIRS]
        groups = [list(pair) for pair in pairs if abs(together[pair]) > CORRELATED]
        groups += [list(range(len(axes)))] * (2 < len(axes) <= MAX_JOINT_INPUTS)
        for group in groups:
            thinnest = np.linalg.eigh(together[np.ix_(group, group)])[1][:, 0]
            if void := _slab([axes[index] for index in group], thinnest, inputs):
                yield void


def _slab(axes: list[_Axis], direction: Array, inputs: Array) -> Void | None:
    narrow = all(axis.is_narrow for axis in axes)
    weights = direction / [axis.column.std() for axis in axes]
    weights /= np.abs(weights).max()
    if not np.isfinite(weights).all():
        return None
    value = apply("*", narrow, axes[0].value, weights[0])
    for axis, weight in zip(axes[1:], weights[1:], strict=True):
        value = apply("+", narrow, value, apply("*", narrow, axis.value, weight))
    column = evaluate(value, inputs)
    level = max(0.005, 8 / len(column))
    low, inner_low, inner_high, high = np.quantile(column, [0, level, 1 - level, 1])
    # The GPU rounds the sum in its own way.
    sizes = sum(
        abs(weight) * (np.abs(axis.column).max() + axis.is_log)
        for axis, weight in zip(axes, weights, strict=True)
    )
    margin = SLAB_MARGIN * (high - low) + 1e-6 * sizes
    low, high = 2 * low - inner_low - margin, 2 * high - inner_high + margin
    distance = apply("abs", narrow, apply("-", narrow, value, (low + high) / 2))
    return Void(apply("<", narrow, (high - low) / 2, distance)) if np.isfinite(high - low) else None
