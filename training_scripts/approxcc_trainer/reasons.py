"""Says why no network met the budget, and what the user can do about it."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from .dataset import Dataset
from .job import Job, Output
from .measurements import largest_error
from .metrics import METRICS, format_error
from .remedies import Miss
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


def explain_loss(job: Job, best: Fit, reported: dict[str, Any]) -> str:
    output, error = largest_error(job, reported)
    return (
        f"of those that might beat another technique's {job.max_cost * job.pace:.3g} ps a call, "
        f"{best.trial.design} came closest, with an error of {format_error(output.metric, error)} "
        f"({output.metric})"
    )


def explain_miss(job: Job, dataset: Dataset, best: Fit, reported: dict[str, Any]) -> str:
    output, error = largest_error(job, reported)
    if math.isinf(error) and not dataset.report.rows.usable.all():
        return explain_unusable_calls(job, dataset.report.rows)
    calls = reported["errors"][job.outputs.index(output)]["worst"]
    worst = f", and is worst at {_call(job, calls[0]['inputs'])}" if calls else ""
    bound = format_error(output.metric, best.load * METRICS[output.metric].margin * job.budget)
    chance = f" (on other calls it may be {bound})" if error <= job.budget else ""
    what = f"'{output.name}'"
    if output.change_of is not None:
        base = job.inputs[output.change_of].name
        what = f"the change in {what}" if base == output.name else f"the change from '{base}' to {what}"
    miss = Miss(job, dataset, best)
    return (
        f"the best error ({output.metric}) of {what} is {format_error(output.metric, error)}{chance}, "
        f"from a {best.trial.design} network, against a budget of {format_error(output.metric, job.budget)}; "
        f"the error lies {miss.place()}{worst}; {_advice(job, dataset, output, miss.clauses())}"
    )


def _advice(job: Job, dataset: Dataset, output: Output, clauses: list[str]) -> str:
    rows, causes = dataset.fit, []
    exact = rows.outputs[job.outputs.index(output)]
    exact = exact[np.isfinite(exact)]
    if METRICS[output.metric].relative and output.own_floor == 0 and exact.min() <= 0 <= exact.max():
        causes.append("the output reaches zero, where a relative error has no bound without a floor()")
    if (distinct := int(rows.groups().max()) + 1) < FEW_SAMPLES:
        causes.append(f"only {distinct} distinct samples were fitted, which widens the margin: give it more")
    if clauses:
        causes.append(f"that network would do, with a margin, given {' or '.join(clauses)}")
    return (
        "; ".join(causes)
        or "no one floor(), range() or error() would do: annotate a smoother part of the code"
    )
