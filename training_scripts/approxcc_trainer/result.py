"""From samples to a verdict."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from .alternatives import alternatives
from .candidate import describe, largest_error, total_cost
from .cost import HIDDEN_DESIGNS, LINEAR, network_cost
from .coverage import covered
from .dataset import Dataset, divide
from .domain import contains, declared_domain
from .doubt import MAX_EXACT_SHARE
from .gauges import as_fitted, gauged
from .job import FORMAT_VERSION, Job
from .objective import fittable
from .oracle import OracleError
from .progress import Progress
from .reasons import explain_miss, explain_unusable_calls
from .same_shape import fits_in_shape
from .samples import Rows, read_samples
from .search import Search
from .transforms import plain_encoding
from .trial import Fit, priced
from .workers import Workers

WHOLE_BOX_COST = 1.25
WORTHWHILE_COST = 0.75  # Of the exact code's, which is only an estimate.

Json = dict[str, Any]


def train(job: Job, workers: Workers, progress: Progress) -> Json:
    """The result in its file format. Raises JobError if the samples cannot be used."""
    with np.errstate(all="ignore"):  # Overflows become infinite errors, which the metrics report.
        samples = read_samples(job)
        job = gauged(job, samples[contains(declared_domain(job), samples.inputs)])
        samples = as_fitted(job, samples)
        dataset = divide(job, samples)
        if result := _verdict_without_fitting(job, dataset):
            return result
        if any(span.unread for span in dataset.domain):  # Made-up calls might read what no sample did.
            job = replace(job, oracle=None)
            dataset = divide(job, samples)
        if job.oracle and job.bounds_every_call:
            wider = _covered(job, dataset, progress)
            job = job if wider else replace(job, oracle=None)
            dataset = wider or divide(job, samples)
        if job.shape:
            fits, dataset = fits_in_shape(job, job.shape, dataset, workers)
            return _verdict(job, dataset, _front(fits))
        search = Search(job, dataset, workers, progress)
        fits = search.run()
        if search.dataset.has_voids and job.oracle and not job.tuning:
            search, fits = _over_whole_box(job, samples, _front(fits)[-1], workers, progress) or (
                search,
                fits,
            )
        front = _front(fits)
        if front[-1].load <= 1:
            front[-1] = search.shield(front[-1])
        dataset = search.dataset
        result = _verdict(job, dataset, [priced(job, dataset, fit) for fit in front])
        if job.tuning:
            for candidate in alternatives(dataset, fits + search.try_doubt()):
                if (described := describe(job, dataset, candidate)) not in result["candidates"]:
                    result["candidates"].append(described)
        return result


def _covered(job: Job, dataset: Dataset, progress: Progress) -> Dataset | None:
    try:
        return covered(job, dataset, np.random.default_rng([job.seed, 2]))
    except OracleError as error:
        progress.note(f"going on without more samples, since running the region failed: {error}")
        return None


def _over_whole_box(
    job: Job, samples: Rows, near: Fit, workers: Workers, progress: Progress
) -> tuple[Search, list[Fit]] | None:
    """A network that also serves the calls between the samples, if hardly dearer than the one `near` them."""
    if near.load > 1 or (dataset := _covered(job, divide(job, samples, whole_box=True), progress)) is None:
        return None
    limit = min(WHOLE_BOX_COST * near.cost, job.max_cost)
    search = Search(replace(job, max_cost=limit), dataset, workers, progress, persists=False)
    fits = search.run()
    best = _front(fits)[-1]
    is_good = (
        best.load <= 1 and best.cost <= min(limit, _cost_limit(job)) and search.dataset.cover is not None
    )
    return (search, fits) if is_good else None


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
    if dataset.excluded_share > 0.001:
        reason += f"; {dataset.excluded_share:.1%} of the calls are too hard, and would run exactly"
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
