"""Another run's calls pass a profile's extremes by a little, and each that runs exactly delays its launch."""

from contextlib import suppress
from dataclasses import replace
from itertools import product

import numpy as np

from .allowance import Allowance
from .dataset import Dataset, divide
from .domain import Interval, declared_domain
from .job import Job
from .oracle import OracleError, computed
from .samples import Rows, join
from .values import Array, is_whole, is_written, round_to_type

SPACINGS = 12  # Of the samples beside an end. An even distribution reaches further once in 2^12 profiles.
WIDEST = 0.02  # Of an input's range.
CALLS_AT_END = 16
STEEPER = 3  # An output that changes so many times as much beyond an end as before it may have a jump there.
HARMLESS = 0.1  # Of the allowance.
MOST_INPUTS_WITH_CORNERS = 6


def with_margins(job: Job, samples: Rows) -> Rows:
    """With calls just beyond the ends, and at the corners, of recorded samples that fill their box."""
    if not (job.recorded and job.oracle):
        return samples
    dataset = divide(job, samples)
    if dataset.has_voids:
        return samples
    inputs = samples.inputs[:, np.unique(samples.groups(), return_index=True)[1]]
    inputs = inputs[:, dataset.admits(inputs) & ~np.isnan(inputs).any(axis=0)]
    if inputs.shape[1] <= CALLS_AT_END:
        return samples
    probes = {
        (index, side): calls
        for index, side in product(range(len(dataset.domain)), ("low", "high"))
        if (calls := _probes(job, dataset, inputs, index, side)) is not None
    }
    box, added, allowance = list(dataset.domain), [], Allowance(job, dataset)
    with suppress(OracleError):  # The code may fail where no sample lies.
        answers = computed(job, np.hstack([inputs[:, :0], *probes.values()]))
        for number, (index, _) in enumerate(probes):
            rows = answers[3 * CALLS_AT_END * number :][: 3 * CALLS_AT_END]
            if _goes_on_smoothly(rows, allowance) and (beyond := rows[:CALLS_AT_END].that_write()):
                span, end = box[index], float(beyond.inputs[index, 0])
                box[index] = replace(span, low=min(span.low, end), high=max(span.high, end))
                added.append(beyond)
        return join(samples, *added, _corners(job, dataset, box))
    return samples


def _margin(span: Interval, declared: Interval, nearest: Array, side: str) -> float:
    """The new end, given the values that are `nearest` to the old one. It keeps its sign."""
    end = getattr(span, side)
    outwards = 1 if side == "high" else -1
    distance = min(abs(end - nearest[SPACINGS]), WIDEST * (span.high - span.low))
    if end * outwards <= 0:
        distance = min(distance, abs(end) / 2)
    moved = round_to_type(np.array(end + outwards * distance), span.input.type)
    return float(moved) if declared.low <= moved <= declared.high and np.isfinite(moved) else float(end)


def _probes(job: Job, dataset: Dataset, inputs: Array, index: int, side: str) -> Array | None:
    """The samples that are nearest to an end: moved past it, onto it and before it. None if it stays."""
    span = dataset.domain[index]
    if span.values or is_whole(span.input.type):
        return None
    old = getattr(span, side)
    nearest = inputs[:, np.argsort(np.abs(inputs[index] - old), kind="stable")[:CALLS_AT_END]]
    new = _margin(span, declared_domain(job)[index], nearest[index], side)
    calls = np.tile(nearest, 3)
    places = round_to_type(np.array([new, old, 2 * old - new]), span.input.type)
    calls[index] = np.repeat(places, CALLS_AT_END)
    return None if new == old else calls


def _goes_on_smoothly(probes: Rows, allowance: Allowance) -> bool:
    beyond, at, before = np.split(probes.outputs, 3, axis=1)
    harmless = HARMLESS * np.array([allowance.of(output, values) for output, values in enumerate(at)])
    goes_on = np.abs(beyond - at) <= STEEPER * np.abs(at - before) + harmless
    return bool((goes_on | ~(is_written(beyond) | is_written(at))).all() and probes.usable.all())


def _corners(job: Job, dataset: Dataset, box: list[Interval]) -> Rows:
    """An output's extremes tend to lie there, and a result beyond all that were seen runs exactly."""
    ends = [sorted(set(span.ends)) for span in box]
    is_few = sum(len(each) > 1 for each in ends) <= MOST_INPUTS_WITH_CORNERS
    corners = np.array(list(product(*ends))).T if is_few else np.empty((len(box), 0))
    rows = computed(job, corners[:, replace(dataset, domain=tuple(box)).admits(corners)])
    return rows[rows.usable].that_write()
