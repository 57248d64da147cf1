"""How a candidate's held-out errors are spread, in few enough numbers to store for the report's charts."""

import math
from collections.abc import Collection

import numpy as np

from .dataset import Dataset
from .domain import Interval
from .job import Job, Output
from .metrics import METRICS, measure
from .model import Json
from .values import Array

BINS_PER_DECADE = 4
MAX_DECADES = 10
LEAST_SHARE = 0.01  # So many of the smallest errors share the first bin.
SLICES = 16
MAX_OUTPUTS = 4
MAX_CURVES = 32


def breakdowns(
    job: Job, dataset: Dataset, logarithmic: Collection[int], approximate: Array
) -> list[Json | None]:
    """One for each output. Where there are many, only those with the largest errors get one."""
    report = dataset.report
    counted = [report.counted(output.metric, index) for index, output in enumerate(job.outputs)]
    pairs = [(y[rows], z[rows]) for y, z, rows in zip(report.rows.outputs, approximate, counted, strict=True)]
    errors = [
        measure(output.metric, *pair, output.own_floor)
        for output, pair in zip(job.outputs, pairs, strict=True)
    ]
    count = min(MAX_OUTPUTS, max(1, MAX_CURVES // len(job.inputs)))

    result: list[Json | None] = [None] * len(job.outputs)
    for index in np.argsort(np.negative(errors), kind="stable")[:count]:
        metric, inputs = job.outputs[index].metric, report.rows.inputs[:, counted[index]]
        each = _in_unit_of_budget(job.outputs[index], *pairs[int(index)])
        curves = [
            {"input": position} | _curve(metric, each, column, span, position in logarithmic)
            for position, (column, span) in enumerate(
                zip(inputs, dataset.sampled_box or dataset.domain, strict=True)
            )
            if span.low < span.high
        ]
        result[index] = _histogram(each) | {"curves": curves}
    return result


def _in_unit_of_budget(output: Output, exact: Array, approximate: Array) -> Array:
    """Each call's error, scaled so that the metric is their mean, percentile or maximum."""
    metric, errors = output.metric, output.errors(exact, approximate)
    if metric == "mismatch":
        return np.asarray(np.sign(errors))
    if METRICS[metric].relative or metric == "max_abs":
        return errors
    unit = _mean(metric, np.where(np.isfinite(exact), np.abs(exact), 0.0))
    return errors / unit if unit else np.where(errors > 0, np.inf, 0.0)


def _mean(metric: str, sizes: Array) -> float:
    """For `l2`, the root mean square."""
    largest, power = float(sizes.max()), 2 if metric == "l2" else 1
    if not 0 < largest < math.inf:
        return largest
    return largest * float(np.mean((sizes / largest) ** power) ** (1 / power))


def _histogram(errors: Array) -> Json:
    sized = errors[(errors > 0) & np.isfinite(errors)]
    bins = np.ceil(BINS_PER_DECADE * np.log10(np.maximum(sized, 1e-300))).astype(int) - 1
    first = 0
    if len(bins):
        first = max(
            np.sort(bins)[int(LEAST_SHARE * len(bins))], bins.max() + 1 - MAX_DECADES * BINS_PER_DECADE
        )
    return {
        "without_error": int(np.count_nonzero(errors == 0)),
        "unbounded": int(np.count_nonzero(~np.isfinite(errors))),
        "lowest": float(f"{10 ** (first / BINS_PER_DECADE):.6g}"),
        "counts": np.bincount(np.maximum(bins - first, 0)).tolist(),
    }


def _curve(metric: str, errors: Array, column: Array, span: Interval, log: bool) -> Json:
    log = (log or bool(span.input.range and span.input.range.log)) and span.low > 0 and not span.values
    if span.values:
        slices, at = np.searchsorted(span.values, column), list(span.values)
    else:
        # Halves, so that the widest range's width is finite.
        places, low, high = (np.log(x) if log else x / 2 for x in (column, span.low, span.high))
        width = (high - low) / SLICES or math.ulp(low)
        slices = np.clip((places - low) / width, 0, SLICES - 1).astype(int)
        middles = (low + width * (np.arange(SLICES) + 0.5)).tolist()
        digits = 2 - math.floor(math.log10(width))
        at = [float(f"{math.exp(x):.5g}") if log else round(2 * x, digits) for x in middles]
    filled = np.unique(slices)
    return {
        "log": log,
        "at": [at[index] for index in filled],
        "mean": [_rounded(_mean(metric, errors[slices == index])) for index in filled],
        "largest": [_rounded(errors[slices == index].max()) for index in filled],
    }


def _rounded(error: float) -> float | None:
    return float(f"{error:.3g}") if math.isfinite(error) else None
