"""From samples to a verdict on networks."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from .alternatives import alternatives
from .candidate import describe, total_cost
from .cost import HIDDEN_DESIGNS, LINEAR, network_cost
from .coverage import covered
from .dataset import Dataset, divide
from .doubt import MAX_EXACT_SHARE
from .job import Job
from .measurements import largest_error
from .model import Json
from .objective import fittable
from .oracle import OracleError
from .pairs import with_pairs
from .progress import Progress
from .reasons import explain_loss, explain_miss, explain_unusable_calls
from .same_shape import fits_in_shape
from .samples import Rows
from .search import Search
from .transforms import plain_encoding
from .trial import Fit, priced
from .verdict import cost_limit, no_gain, result, too_dear
from .workers import Workers

WHOLE_BOX_COST = 1.25


def fit_network(job: Job, samples: Rows, workers: Workers, progress: Progress) -> Json:
    job = with_pairs(job, samples)
    dataset = divide(job, samples)
    if verdict := _verdict_without_fitting(job, dataset):
        return verdict
    dataset = covered(job, dataset)
    if job.shape:
        fits, dataset = fits_in_shape(job, job.shape, dataset, workers)
        return _verdict(job, dataset, _front(fits))
    search = Search(job, dataset, workers, progress)
    fits = search.run()
    if search.dataset.has_voids and job.oracle and not job.tuning and not job.least_distance:
        with suppress(OracleError):  # The code may fail where no sample lies.
            search, fits = _over_whole_box(job, samples, _front(fits)[-1], workers, progress) or (
                search,
                fits,
            )
    front = _front(fits)
    if front[-1].load <= 1:
        front[-1] = search.shield(search.polish(front[-1]))
    dataset = search.dataset
    verdict = _verdict(job, dataset, [priced(job, dataset, fit) for fit in front])
    if job.tuning:
        for candidate in alternatives(dataset, fits + search.try_doubt()):
            if (described := describe(job, dataset, candidate)) not in verdict["candidates"]:
                verdict["candidates"].append(described)
    return verdict


def _over_whole_box(
    job: Job, samples: Rows, near: Fit, workers: Workers, progress: Progress
) -> tuple[Search, list[Fit]] | None:
    """A network that also serves the calls between the samples, if hardly dearer than the one `near` them."""
    if near.load > 1:
        return None
    dataset = covered(job, divide(job, samples, whole_box=True), always=True)
    limit = min(WHOLE_BOX_COST * near.cost, job.max_cost)
    search = Search(replace(job, max_cost=limit), dataset, workers, progress, persists=False)
    fits = search.run()
    best = _front(fits)[-1]
    is_good = best.load <= 1 and best.cost <= min(limit, cost_limit(job)) and search.dataset.cover is not None
    return (search, fits) if is_good else None


def _verdict_without_fitting(job: Job, dataset: Dataset) -> Json | None:
    encoding = plain_encoding(job, dataset.domain, dataset.fit[fittable(job, dataset.fit)])
    least = min(total_cost(job, dataset, design, encoding, 0) for design in (LINEAR, *HIDDEN_DESIGNS))
    if least > cost_limit(job):
        return result("exact", no_gain(job, dataset, "the cheapest network", least), [])
    if (least := min(network_cost(design, encoding) for design in (LINEAR, *HIDDEN_DESIGNS))) > job.max_cost:
        return too_dear(job, "the cheapest network", least)
    typical = dataset.fit[dataset.fit.typical]
    if np.mean(~typical.usable) > MAX_EXACT_SHARE:
        return result("over-budget", explain_unusable_calls(job, typical), [])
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
        reason = (
            explain_loss(job, best, reported) if job.has_rival else explain_miss(job, dataset, best, reported)
        )
        return result("over-budget", reason, candidates)
    if best.cost > cost_limit(job):
        which = f"the cheapest network that meets the budget, {best.trial.design},"
        return result("exact", no_gain(job, dataset, which, best.cost), candidates)
    return result("approximated", "", candidates, len(candidates) - 1)
