"""Where a model holds and how well, in the members that all kinds of model share."""

import math
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from .breakdown import breakdowns
from .cost import fallback_cost, guard_cost
from .dataset import Dataset, HeldOut
from .gauges import as_judged
from .job import Job, Output
from .metrics import EACH_WORST, METRICS, measure, tail
from .model import Json, Model
from .values import Array

WORST_CALLS = 5


def guarded_cost(job: Job, dataset: Dataset, own_cost: float, declined_share: float) -> float:
    """With the guard, and the calls that run exactly."""
    exact_share = 1 - (1 - dataset.outside_share) * (1 - dataset.excluded_share) * (1 - declined_share)
    return (
        own_cost + guard_cost(dataset.exclusions) + fallback_cost(exact_share, job.exact_cost, job.deferred)
    )


def measurements(
    job: Job,
    dataset: Dataset,
    model: Model,
    own_cost: float,
    worst_found: tuple[float, ...],
    logarithmic: Collection[int] = (),
) -> Json:
    """Nothing else reads the reporting samples' outputs. Charts show the `logarithmic` inputs so."""
    rows, changes = dataset.report.rows, [output.change_of for output in job.outputs]
    approximate, declined = model.outputs(rows)
    judged = as_judged(job, rows, approximate)
    share = float(declined[rows.typical].mean())
    beyond = _quantiles_beyond(job, dataset, model)
    return {
        "domain": [
            {"input": span.input.name, "low": span.low, "high": span.high}
            | ({"values": list(span.values)} if span.values else {})
            | ({"unread": True} if span.unread else {})
            for span in dataset.domain
        ],
        "exclusions": [list(each) for each in dataset.exclusions],
        "change_of": changes if any(each is not None for each in changes) else None,
        "exact_share": dataset.excluded_share + (1 - dataset.excluded_share) * share,
        # In place, since the model may later serve other launches than today's.
        "cost": round(guarded_cost(replace(job, deferred=False), dataset, own_cost, share), 2),
        "held_out_samples": int(np.count_nonzero(rows.typical)),
        "errors": [
            _errors(job, dataset.report, index, approximate[index], judged[index], worst_found, beyond[index])
            | {"breakdown": breakdown}
            for index, breakdown in enumerate(breakdowns(job, dataset, logarithmic, judged))
        ],
    }


def largest_error(job: Job, described: dict[str, Any]) -> tuple[Output, float]:
    """Of a candidate in its file format, the output with the largest error in its own metric."""
    pairs = zip(job.outputs, described["errors"], strict=True)
    errors = [(output, each["metrics"][output.metric]) for output, each in pairs]
    return max(
        ((output, math.inf if error is None else error) for output, error in errors), key=lambda pair: pair[1]
    )


def _quantiles_beyond(job: Job, dataset: Dataset, model: Model) -> list[float]:
    """For each output, the quantile of `each` where the domain has no sample. The stated error covers it."""
    if not (dataset.sampled_box and dataset.cover):
        return [0.0] * len(job.outputs)
    rows = dataset.cover.rows
    judged = as_judged(job, rows, model.outputs(rows)[0])
    return [
        tail(replace(output, metric="each").errors(exact, values), rows.typical)[0]
        for output, exact, values in zip(job.outputs, rows.outputs, judged, strict=True)
    ]


def _errors(
    job: Job,
    report: HeldOut,
    index: int,
    approximate: Array,
    judged: Array,
    worst_found: tuple[float, ...],
    beyond: float,
) -> dict[str, Any]:
    output, exact = job.outputs[index], report.rows.outputs[index]
    figures = {}
    for metric in METRICS:
        counted = report.counted(metric, index)
        figures[metric] = measure(metric, exact[counted], judged[counted], output.floor)
    written = report.counted("each", index)
    each = replace(output, metric="each").errors(exact, judged)
    quantile, largest = tail(each[written], report.rows.typical[written])
    quantile, largest = max(quantile, beyond), max(largest, beyond)
    if worst_found and output.metric == "each":
        largest = max(largest, worst_found[index])
    elif worst_found and METRICS[output.metric].worst_case:
        figures[output.metric] = max(figures[output.metric], worst_found[index])
    figures["each"] = max(quantile, largest / EACH_WORST)
    errors = np.where(report.counted(output.metric, index), output.errors(exact, judged), -1)
    distinct = np.unique(report.groups, return_index=True)[1]
    worst = [
        {
            "inputs": report.rows.inputs[:, call].tolist(),
            "exact": _finite(exact[call]),
            "approximate": _finite(approximate[call]),
        }
        for call in distinct[np.argsort(-errors[distinct], kind="stable")[:WORST_CALLS]]
    ]
    return {
        "output": output.name,
        "metrics": {metric: _finite(figure) for metric, figure in figures.items()},
        "tail": {"p999": _finite(quantile), "worst": _finite(largest), "floor": output.each_floor},
        "relative_step": output.step[0],
        "absolute_step": output.step[1],
        "worst": [] if job.recorded else worst,
    }


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
