"""The last test of a fit that meets its budget on the samples: a search for calls on which it does not."""

from dataclasses import replace

import numpy as np

from .candidate import Candidate
from .cost import free_share
from .dataset import Dataset
from .formula import Formula, holds
from .holes import cut_holes
from .hunt import Catch, hunt, severities
from .job import Job
from .model import Model
from .oracle import with_more_to_fit
from .trial import Fit

ATTEMPTS = 4
BEYOND_FITTING = 2.5  # A severity which more samples seldom cure.
MAX_COUNTEREXAMPLES = 2048


def hunt_with_holes(
    job: Job, dataset: Dataset, model: Model, own_cost: float, random: np.random.Generator
) -> tuple[Catch, Dataset]:
    """Grave errors get holes, if those cost next to nothing. Raises OracleError."""
    for attempt in range(ATTEMPTS):
        catch = hunt(job, dataset, model, random)
        if catch.load <= (BEYOND_FITTING if job.bounds_every_call else 1) or attempt == ATTEMPTS - 1:
            break
        holes, held = cut_holes(job, dataset, catch.bad.inputs, free_share(own_cost, job.exact_cost))
        if not holes or (job.bounds_every_call and held.mean() < 0.9):
            break
        dataset = dataset.excluding(holes)
    return catch, dataset


def examine(job: Job, dataset: Dataset, fit: Fit, random: np.random.Generator) -> tuple[Fit, Dataset]:
    """Errors that get no holes raise the load, and are fitted. Raises OracleError."""
    catch, dataset = hunt_with_holes(job, dataset, fit.candidate, fit.candidate.network_cost, random)
    load, bad = catch.load, catch.bad
    fit = replace(fit, candidate=replace(fit.candidate, worst_found=catch.worst))
    if load <= 1 or not job.bounds_every_call:
        return fit, dataset
    bad = bad[np.unique(np.geomspace(1, len(bad), MAX_COUNTEREXAMPLES).astype(int) - 1)].that_write()
    return replace(fit, load=load), with_more_to_fit(dataset, bad[dataset.admits(bad.inputs)], random)


def holes_for(job: Job, dataset: Dataset, candidate: Candidate, share: float, gain: float) -> list[Formula]:
    """Holes with that share of the calls, round the candidate's worst, if they cut its worst error so far."""
    rows = dataset.known
    scores = severities(job, dataset, candidate, rows)
    # A small gain is worth having where the percentile of `each` fails, which is at a third of the worst.
    is_singular = gain < 0.5
    for part in (0.5, 0.15, 0.03):  # Holes also take good calls that lie among the bad.
        least = max(np.quantile(scores[rows.typical], 1 - part * share), 0.4 if is_singular else 0.2)
        bad = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > least)]
        if len(bad) == 0 or least > gain * scores.max():
            break
        holes, held = cut_holes(job, dataset, rows.inputs[:, bad], share)
        if scores[bad[~held]].max(initial=least) <= gain * scores.max():
            worst = rows.inputs[:, scores > (gain * scores.max() if is_singular else least)]
            return [hole for hole in holes if holds(hole, worst).any()]
    return []
