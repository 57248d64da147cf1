"""One more network output, which ranks calls by their likely error."""

from dataclasses import replace

import numpy as np

from .candidate import Candidate
from .job import Job
from .objective import Objective
from .samples import Rows
from .values import Array

MAX_EXACT_SHARE = 0.02
SHARES = (0.002, 0.005, 0.01, 0.017)  # The last leaves room for chance under the limit.
SUSPECT_SHARE = 0.004
MAX_BADNESS = 1e30


def badness(job: Job, exact: Array, approximate: Array) -> Array:
    """Each call's largest error, in units of that output's usual error."""
    scores = []
    for output, wanted, values in zip(job.outputs, exact, approximate, strict=True):
        errors = output.errors(wanted, values)
        finite = errors[np.isfinite(errors)]
        usual = (np.quantile(finite, 0.9) or finite.mean()) if len(finite) else 0.0
        scores.append(errors / (usual or 1.0))
    return np.asarray(np.minimum(np.max(scores, axis=0), MAX_BADNESS))


def with_perfect_doubt(job: Job, rows: Rows, approximate: Array, share: float) -> Array:
    """The outputs if exactly the worst calls, this share of them, ran exactly."""
    scores = badness(job, rows.outputs, approximate)
    doubted = (scores > np.quantile(scores[rows.typical], 1 - share)) | (scores == MAX_BADNESS)
    return np.where(doubted, rows.outputs, approximate)


def teach_doubt(objective: Objective, results: Array, typical: Array) -> Objective:
    """Takes the worst calls out of the fit, and asks the last output to tell them from the rest."""
    sizes = np.linalg.norm(objective.residuals(results)[:-1], axis=0)
    fitted = objective.weights[:-1].any(axis=0)
    limit = max(float(np.quantile(sizes[typical], 1 - SUSPECT_SHARE)), 1e-9)
    sizes = np.where(fitted, sizes, np.inf)
    suspect = sizes > limit
    usual = np.sqrt(np.mean(np.minimum(sizes, limit)[typical] ** 2))
    # Missing a call costs what its error does, so the worst count for most.
    emphasis = usual * np.where(suspect, 4 * np.minimum(sizes / limit, 8), 1)
    return replace(
        objective,
        targets=np.vstack([objective.targets[:-1], np.where(suspect, 1, -1)]).astype(np.float32),
        weights=np.vstack([objective.weights[:-1] * ~suspect, emphasis]).astype(np.float32),
    )


def thresholds(candidate: Candidate, rows: Rows) -> list[tuple[float, float]]:
    """Pairs that doubt a rising share of the calls: one to ship, and a laxer one to judge by.

    The gap between them covers bad calls that are ranked too low, but are too rare to be among the samples.
    """
    ranks = candidate.results(rows.inputs[:, rows.typical])[-1]
    levels = 1 - np.outer(SHARES, [1, 2 / 3])
    return [
        (float(shipped), float(laxer)) for shipped, laxer in np.quantile(ranks, levels).astype(np.float32)
    ]
