"""Searches for the calls on which a model does worst."""

from dataclasses import dataclass, replace

import numpy as np

from .dataset import Dataset
from .gauges import as_judged
from .job import Job
from .metrics import METRICS, call_errors
from .model import Model
from .oracle import affordable, answered
from .placing import calls_at_constants, calls_at_seam, calls_near, edge_calls, spread_calls
from .samples import Rows, join
from .values import Array

HUNTED_MARGIN = 0.85  # A search comes close to the true maximum, so it needs less margin than a sample.
PROBES = 8192  # Of each kind.
CLIMBERS = 256
ROUNDS = 10
STEPS_PER_ROUND = 8
GROSS_ERROR = 0.5  # Under a metric that bounds no single call: a share of the output's size,
GROSS_BUDGETS = 20  # and at least so many times the budget.
MAX_SEVERITY = 1e9


@dataclass(frozen=True)
class Catch:
    rows: Rows
    severities: Array
    worst: tuple[float, ...]  # Each output's largest error, in its own metric.

    @property
    def load(self) -> float:
        return float(self.severities.max()) / HUNTED_MARGIN

    @property
    def bad(self) -> Rows:
        """The calls that come close to too much, from the worst."""
        order = np.argsort(-self.severities, kind="stable")
        return self.rows[order[: np.count_nonzero(self.severities > HUNTED_MARGIN * 0.8)]]


def severities(job: Job, dataset: Dataset, model: Model, rows: Rows) -> Array:
    """Each call's error, over the most that one call may have."""
    found = np.zeros(len(rows))
    pairs = zip(rows.outputs, as_judged(job, rows, model.outputs(rows)[0]), strict=True)
    for output, size, (exact, values) in zip(job.outputs, dataset.output_sizes, pairs, strict=True):
        metric = METRICS[output.metric]
        if metric.worst_case:
            found = np.maximum(found, output.errors(exact, values) / (metric.worst * job.budget))
        elif output.metric != "mismatch":
            errors = call_errors("each", exact, values, max(size, output.floor), output.step)
            found = np.maximum(found, errors / max(GROSS_ERROR, GROSS_BUDGETS * job.budget))
    return np.asarray(np.minimum(found, MAX_SEVERITY))


def hunt(job: Job, dataset: Dataset, model: Model, random: np.random.Generator) -> Catch:
    """Probes where trouble is likely, and climbs from the worst calls. Raises OracleError."""
    fresh = [answered(job, dataset, _probes(job, dataset, random))]
    rows = join(dataset.fit, dataset.choose.rows, *fresh)
    scores = severities(job, dataset, model, rows)
    # The very worst calls may all lie on one hill, so half of the climbers start from lesser ones.
    parts = np.array_split(random.permutation(len(rows)), min(CLIMBERS // 2, len(rows)))
    starts = [*np.argsort(-scores)[: CLIMBERS // 2], *(part[scores[part].argmax()] for part in parts)]
    places, heights = rows.inputs[:, starts], scores[starts]
    steps = max(affordable(job, ROUNDS * STEPS_PER_ROUND * CLIMBERS) // (ROUNDS * CLIMBERS), 1)
    fresh.append(rows[np.array(starts)])
    for done in range(ROUNDS):
        climbers = np.repeat(np.arange(len(starts)), steps)
        reach = 10 ** (random.uniform(-3, -1, len(climbers)) - 2.5 * done / ROUNDS)
        inputs = calls_near(dataset.domain, places[:, climbers], reach, random)
        admitted = dataset.admits(inputs)
        tried = answered(job, dataset, inputs[:, admitted])
        reached = severities(job, dataset, model, tried)
        better = np.flatnonzero(reached > heights[climbers[admitted]])
        better = better[np.argsort(reached[better])]  # Of two for one climber, the last stays.
        places[:, climbers[admitted][better]] = tried.inputs[:, better]
        heights[climbers[admitted][better]] = reached[better]
        fresh.append(tried)
    caught = join(*fresh)
    caught = replace(caught, typical=np.zeros(len(caught), bool))
    pairs = zip(job.outputs, caught.outputs, as_judged(job, caught, model.outputs(caught)[0]), strict=True)
    worst = tuple(float(output.errors(exact, values).max()) for output, exact, values in pairs)
    return Catch(caught, severities(job, dataset, model, caught), worst)


def _probes(job: Job, dataset: Dataset, random: np.random.Generator) -> Array:
    domain, count = dataset.domain, affordable(job, 4 * PROBES) // 4
    seeds = random.choice(dataset.fit.inputs, count, axis=1)
    return np.hstack(
        [
            spread_calls(domain, count, random),
            edge_calls(domain, count, random),
            calls_at_constants(domain, job.constants, seeds, random),
            *(
                calls_at_seam(domain, seam, seeds, count // max(len(job.seams), 8), random)
                for seam in job.seams
            ),
        ]
    )
