"""From samples to a verdict."""

import math
from typing import Any

import numpy as np

from .alternatives import alternatives
from .candidate import describe, largest_error, total_cost
from .cost import HIDDEN_DESIGNS, LINEAR, network_cost
from .dataset import Dataset, divide
from .doubt import MAX_EXACT_SHARE
from .job import FORMAT_VERSION, Job
from .objective import fittable
from .progress import Progress
from .reasons import explain_miss, explain_unusable_calls
from .same_shape import fits_in_shape
from .samples import read_samples
from .search import Search
from .transforms import plain_encoding
from .trial import Fit
from .workers import Workers

WORTHWHILE_COST = 0.75  # Of the exact code's, which is only an estimate.

Json = dict[str, Any]


def train(job: Job, workers: Workers, progress: Progress) -> Json:
    """The result in its file format. Raises JobError if the samples cannot be used."""
    with np.errstate(all="ignore"):  # Overflows become infinite errors, which the metrics report.
        dataset = divide(job, read_samples(job))
        if result := _verdict_without_fitting(job, dataset):
            return result
        if job.shape:
            return _verdict(job, dataset, _front(fits_in_shape(job, job.shape, dataset, workers)))
        search = Search(job, dataset, workers, progress)
        fits = search.run()
        front = _front(fits)
        result = _verdict(job, dataset, front)
        if job.tuning:
            for candidate in alternatives(dataset, fits + search.try_doubt()):
                if (described := describe(job, dataset, candidate)) not in result["candidates"]:
                    result["candidates"].append(described)
        return result


def _result(outcome: str, reason: str, candidates: list[Json], choice: int | None = None) -> Json:
    return {
        "version": FORMAT_VERSION,
        "outcome": outcome,
        "reason": reason,
        "choice": choice,
        "candidates": candidates,
    }


def _cost_limit(job: Job) -> float:
    return math.inf if job.force or job.exact_cost is None else WORTHWHILE_COST * job.exact_cost


def _no_gain(job: Job, dataset: Dataset, which: str, cost: float) -> str:
    reason = f"{which} costs about {cost:.3g} ps a call, and the exact code about {job.exact_cost:.3g}"
    if dataset.outside_share > 0.001:
        reason += f"; {dataset.outside_share:.1%} of the calls lie outside the domain, and would run exactly"
    return reason


def _verdict_without_fitting(job: Job, dataset: Dataset) -> Json | None:
    encoding = plain_encoding(job, dataset.domain, dataset.fit[fittable(job, dataset.fit)])
    least = min(total_cost(job, dataset, design, encoding, 0) for design in (LINEAR, *HIDDEN_DESIGNS))
    if least > _cost_limit(job):
        return _result("exact", _no_gain(job, dataset, "the cheapest network", least), [])
    if (least := min(network_cost(design, encoding) for design in (LINEAR, *HIDDEN_DESIGNS))) > job.max_cost:
        reason = f"the cheapest network costs about {least:.3g} ps a call; the limit is {job.max_cost:.3g}"
        return _result("exact", reason, [])
    typical = dataset.fit[dataset.fit.typical]
    if np.mean(~typical.usable) > MAX_EXACT_SHARE:
        return _result("over-budget", explain_unusable_calls(job, typical), [])
    return None


def _front(fits: list[Fit]) -> list[Fit]:
    """By rising cost, the fits that beat every cheaper one, up to the first that is accepted."""
    front: list[Fit] = []
    for fit in sorted(fits, key=lambda fit: (fit.cost, fit.load)):
        if not front or front[-1].load > max(fit.load, 1):
            front.append(fit)
    return front


def _verdict(job: Job, dataset: Dataset, front: list[Fit]) -> Json:
    candidates = [describe(job, dataset, fit.candidate) for fit in front]
    best, reported = front[-1], candidates[-1]
    # The reporting samples may veto the one choice, but never get a second to judge.
    if best.load > 1 or largest_error(job, reported)[1] > job.budget:
        return _result("over-budget", explain_miss(job, dataset, best, reported), candidates)
    if best.cost > _cost_limit(job):
        which = f"the cheapest network that meets the budget, {best.trial.design},"
        return _result("exact", _no_gain(job, dataset, which, best.cost), candidates)
    return _result("approximated", "", candidates, len(candidates) - 1)
