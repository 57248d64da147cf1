"""Says why no network met the budget, and what the user can do about it."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from .candidate import largest_error
from .dataset import Dataset
from .job import Job
from .metrics import METRICS, format_error
from .samples import Rows
from .trial import Fit
from .values import is_written

MAX_INPUTS_NAMED = 8
FEW_SAMPLES = 1000


def _call(job: Job, inputs: Iterable[float]) -> str:
    named = [f"{given.name} = {value:.6g}" for given, value in zip(job.inputs, inputs, strict=True)]
    return ", ".join(named[:MAX_INPUTS_NAMED] + ["..."] * (len(named) > MAX_INPUTS_NAMED))


def explain_unusable_calls(job: Job, rows: Rows) -> str:
    bad = ~np.isfinite(rows.outputs) & is_written(rows.outputs)
    index = int(bad.sum(axis=1).argmax())
    example = "" if job.recorded else f", such as {_call(job, rows.inputs[:, bad[index].argmax()])}"
    return (
        f"'{job.outputs[index].name}' is NaN or infinite in "
        f"{format_error('l2', bad[index].mean())} of the calls{example}, and a network cannot leave them all "
        "to the exact code; narrow the ranges, or test for such calls outside the region"
    )


def explain_miss(job: Job, dataset: Dataset, best: Fit, reported: dict[str, Any]) -> str:
    output, error = largest_error(job, reported)
    if math.isinf(error) and not dataset.report.rows.usable.all():
        return explain_unusable_calls(job, dataset.report.rows)
    index = job.outputs.index(output)
    calls = reported["errors"][index]["worst"]
    worst = f", and it is worst at {_call(job, calls[0]['inputs'])}" if calls else ""
    bound = format_error(output.metric, best.load * METRICS[output.metric].margin * job.budget)
    chance = f" (on other calls it may be {bound})" if error <= job.budget else ""
    return (
        f"the best {output.metric} error of '{output.name}' is {format_error(output.metric, error)}{chance}, "
        f"from a {best.trial.design} network, against a budget of {format_error(output.metric, job.budget)}"
        f"{worst}; {_advice(job, dataset, index, error)}"
    )


def _advice(job: Job, dataset: Dataset, index: int, error: float) -> str:
    metric, rows = METRICS[job.outputs[index].metric], dataset.fit
    exact = rows.outputs[index, np.isfinite(rows.outputs[index])]
    if metric.relative and job.floor == 0 and exact.min() <= 0 <= exact.max():
        return (
            "the output reaches zero, where a relative error has no bound: add floor(...), or use metric(l2)"
        )
    if (distinct := int(rows.groups().max()) + 1) < FEW_SAMPLES:
        return f"only {distinct} distinct samples were fitted, which widens the margin: give it more"
    if error <= job.budget:
        return (
            f"a model must stay under {metric.margin:.0%} of its budget with room for chance, which is "
            "wide where rare calls carry the error: raise the budget, or narrow the ranges"
        )
    return "raise the budget, narrow the ranges, or annotate a smoother part of the code"
