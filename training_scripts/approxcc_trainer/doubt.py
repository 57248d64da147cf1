"""One more network output that ranks calls by their likely error."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from .candidate import Candidate
from .job import Job
from .metrics import call_errors
from .network import last_activations
from .samples import Rows
from .values import Array, to_half

MAX_EXACT_SHARE = 0.02
SHARES = (0.001, 0.0025, 0.005, 0.01, 0.017)  # The last leaves room for chance under the limit.
SUSPECT_SHARE = 0.005
NEWTON_STEPS = 25


def badness(job: Job, exact: Array, approximate: Array) -> Array:
    """Each call's largest error, in units of that output's usual error. Infinite for a call with no finite result."""
    scores = []
    for output, wanted, values in zip(job.outputs, exact, approximate, strict=True):
        errors = call_errors(output.metric, wanted, values, job.floor)
        finite = errors[np.isfinite(errors)]
        usual = (np.quantile(finite, 0.9) or finite.mean()) if len(finite) else 0.0
        scores.append(errors / (usual or 1.0))
    return np.asarray(np.max(scores, axis=0))


def with_doubt(job: Job, candidate: Candidate, rows: Rows) -> list[Candidate]:
    """The candidate with a doubt output, at each of a few rising shares of doubted calls."""
    scores = badness(job, rows.outputs, candidate.outputs(rows)[0])
    limit = np.quantile(np.minimum(scores[rows.typical], 1e30), 1 - SUSPECT_SHARE, method="lower")
    suspect = scores > limit
    if not suspect.any():
        return []
    network = candidate.network
    values = last_activations(
        network, candidate.design.precision, candidate.encoding.features_of(rows.inputs)
    )
    # Missing a call costs what its error does, so the worst count for most.
    mass = np.where(suspect, 4 * np.clip(scores / (limit or 1.0), 1, 100), 1) * np.where(rows.typical, 1, 0.1)
    row = _logistic_regression(np.vstack([values, np.ones(len(rows))]), suspect, mass)
    row = np.pad(to_half(row / max(np.abs(row).max(), 1e-30)), (0, network.bypass))
    network = replace(network, matrices=(*network.matrices[:-1], np.vstack([network.matrices[-1], row])))
    candidate = replace(candidate, network=network)
    ranks = candidate.results(rows.inputs[:, rows.typical])[-1]
    return [replace(candidate, doubt_threshold=float(np.quantile(ranks, 1 - share))) for share in SHARES]


def _logistic_regression(basis: Array, labels: Array, mass: Array) -> Array:
    signs, ridge = np.where(labels, 1.0, -1.0), 1e-3

    def loss(weights: Array) -> float:
        return float(mass @ np.logaddexp(0, -signs * (weights @ basis)) + ridge / 2 * weights @ weights)

    weights = np.zeros(len(basis))
    for _ in range(NEWTON_STEPS):
        chance = expit(weights @ basis)
        hessian = (basis * (mass * chance * (1 - chance))) @ basis.T + ridge * np.eye(len(basis))
        step = np.linalg.solve(hessian, basis @ (mass * (chance - labels)) + ridge * weights)
        before = loss(weights)
        shorter = next(
            (step / 2**halvings for halvings in range(8) if loss(weights - step / 2**halvings) < before), None
        )
        if shorter is None:
            break
        weights = weights - shorter
    return weights
