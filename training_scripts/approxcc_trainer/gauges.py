"""Settles, from the samples, what each output's error is measured against."""

from dataclasses import replace

import numpy as np

from .job import Job, Output
from .metrics import METRICS
from .samples import Rows
from .values import Array, is_whole, is_written, rounding_step

MOST_CODES = 16  # More whole numbers than this are levels of a quantity, whose last one is rounding.
SMALL_CHANGE = 0.2  # Of the output's size, in half of the calls.
SMALL_UPDATE = 0.5  # The same, for a variable that is updated in place, and so surely feeds back.


def gauged(job: Job, rows: Rows) -> Job:
    """The job with its outputs' floors and steps, and with those marked that are an input plus a change."""
    return replace(job, outputs=tuple(_gauged(job, index, rows) for index in range(len(job.outputs))))


def default_floor(exact: Array, typical: Array) -> float:
    """0 for an output that is never zero and keeps its sign, and else the median of its non-zero sizes."""
    finite = np.isfinite(exact)
    if not finite.any() or not exact[finite].min() <= 0 <= exact[finite].max():
        return 0.0
    return _median_size(exact[finite & typical]) or _median_size(exact[finite])


def _median_size(values: Array) -> float:
    sizes = np.abs(values[values != 0])
    return float(np.quantile(sizes, 0.5, method="inverted_cdf")) if len(sizes) else 0.0


def _gauged(job: Job, index: int, rows: Rows) -> Output:
    output, exact = job.outputs[index], rows.outputs[index]
    are_codes = is_whole(output.type) and len(np.unique(exact[is_written(exact)])) <= MOST_CODES
    output = replace(
        output,
        floor=job.floor or 0.0,
        each_floor=default_floor(exact, rows.typical) if job.floor is None else job.floor,
        step=(0.0, 0.0) if are_codes else rounding_step(output.type),
    )
    rows = rows[np.isfinite(exact)]
    exact = rows.outputs[index]
    base = (
        (job.kept.get("change_of") or [None] * len(job.outputs))[index]
        if job.kept
        else _base_of(job, output, rows, exact)
    )
    if base is None or len(rows) == 0:
        return output
    # No more than any output's own denominator, so that what holds for a small change holds for the sum.
    floor = min(
        _median_size((exact - rows.inputs[base])[rows.typical]),
        max(float(np.abs(exact).min()), output.each_floor),
    )
    whole_floor = max(floor, output.each_floor)
    return replace(output, change_of=base, floor=floor, each_floor=floor, whole_floor=whole_floor)


def _base_of(job: Job, output: Output, rows: Rows, exact: Array) -> int | None:
    """The input from which the output differs least, if by little. Other metrics than `each` say themselves
    what they bound, so there it takes a variable that is updated in place."""
    if output.type not in ("float", "double") or output.metric == "max_abs" or not rows.typical.any():
        return None
    sizes = np.maximum(np.abs(exact), output.each_floor)
    shares = {}
    for index, (given, column) in enumerate(zip(job.inputs, rows.inputs, strict=True)):
        change = np.abs(exact - column)
        is_state = output.metric == "each" or given.name == output.name
        if is_state and given.type in ("float", output.type) and _can_stand_for(output, change, exact, rows):
            small = SMALL_UPDATE if given.name == output.name else SMALL_CHANGE
            shares[index] = np.median((change / sizes)[rows.typical & (change > 0)]) / small
    base = min(shares, key=lambda index: shares[index], default=None)
    return base if base is not None and shares[base] < 1 else None


def _can_stand_for(output: Output, change: Array, exact: Array, rows: Rows) -> bool:
    """A norm must be the smaller one. A relative metric is kept for both, call by call, by `as_judged`."""
    if not np.isfinite(change).all():
        return False
    metric, change, exact = METRICS[output.metric], change[rows.typical], exact[rows.typical]
    unit = change.max()
    return bool(
        unit > 0
        and (
            metric.relative
            or np.linalg.norm(change / unit, metric.power) <= np.linalg.norm(exact / unit, metric.power)
        )
    )


def as_judged(job: Job, rows: Rows, approximate: Array) -> Array:
    """Where a change cancels most of its input, with its error as large as it is beside what is left."""
    judged = approximate.copy()
    for output, change, values in zip(job.outputs, rows.outputs, judged, strict=True):
        if output.change_of is not None and METRICS[output.metric].relative:
            left = np.maximum(np.abs(change + rows.inputs[output.change_of]), output.whole_floor)
            gain = np.maximum(np.abs(change), output.own_floor) / left
            np.copyto(values, change + (values - change) * gain, where=(gain > 1) & (values != change))
    return judged


def as_fitted(job: Job, rows: Rows) -> Rows:
    """With changes in the place of the outputs that are held to them."""
    outputs = rows.outputs.copy()
    for output, exact in zip(job.outputs, outputs, strict=True):
        if output.change_of is not None:
            np.subtract(exact, rows.inputs[output.change_of], out=exact, where=is_written(exact))
    return replace(rows, outputs=outputs)
