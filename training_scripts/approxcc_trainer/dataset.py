"""Divides samples into those for fitting, choosing and reporting."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .domain import Domain, contains, declared_domain, sampled_domain
from .job import Job, JobError
from .metrics import METRICS
from .samples import Rows
from .values import Array

MIN_DISTINCT_ROWS = 32
MAX_FIT_ROWS = 49152
MAX_HELD_OUT_ROWS = 32768


@dataclass(frozen=True)
class HeldOut:
    rows: Rows

    @cached_property
    def groups(self) -> Array:
        return self.rows.groups()

    def counted(self, metric: str) -> Array:
        """The rows that a metric is taken over: an average must follow the calls' distribution."""
        return self.rows.typical | METRICS[metric].worst_case


@dataclass(frozen=True)
class Dataset:
    """No two of fit, choose and report have a call in common, and every call lies in the domain."""

    domain: Domain
    fit: Rows
    choose: HeldOut
    report: HeldOut
    confirm: HeldOut  # More rows that a choice must hold on: those to fit, until the oracle gives fresh ones.
    outside_share: float  # Of the calls, those that the guard turns away.
    has_bad_calls_on_boundary: bool  # With no finite result, even if the domain leaves them out.


def divide(job: Job, samples: Rows) -> Dataset:
    rows = samples[contains(declared_domain(job), samples.inputs)]
    if len(rows) == 0:
        raise JobError(f"no sample of '{job.name}' has finite inputs that lie inside the declared ranges")
    if not rows.usable.any():
        worst = job.outputs[int(np.isfinite(rows.outputs).sum(axis=1).argmin())]
        raise JobError(
            f"no sample of '{job.name}' can be fitted: '{worst.name}' is NaN, infinite or unwritten"
        )
    domain = sampled_domain(job, rows)
    rows = rows[contains(domain, rows.inputs)]
    random = np.random.default_rng(job.seed)
    rows = rows[random.permutation(len(rows))]
    part = _parts(job, rows, random)
    fit = _at_most(rows[part == 0], MAX_FIT_ROWS)
    choose, report = (HeldOut(_at_most(rows[part == index], MAX_HELD_OUT_ROWS)) for index in (1, 2))
    outside_share = 1 - np.count_nonzero(rows.typical) / np.count_nonzero(samples.typical)
    bad_boundary = bool(np.any(~samples.typical & ~samples.usable))
    return Dataset(domain, fit, choose, report, HeldOut(fit), float(outside_share), bad_boundary)


def _parts(job: Job, rows: Rows, random: np.random.Generator) -> Array:
    """0, 1 or 2 for each row: half of the distinct calls are fitted, and a quarter go to each other part."""
    groups = rows.groups()
    informative = np.bincount(groups, rows.typical & rows.usable) > 0
    if (count := np.count_nonzero(informative)) < MIN_DISTINCT_ROWS:
        raise JobError(
            f"'{job.name}' has too few samples: {count} with distinct inputs and finite outputs, and "
            f"fitting needs {MIN_DISTINCT_ROWS}; give it thousands, from more varied runs or wider ranges"
        )
    order = np.lexsort((random.random(len(informative)), informative))
    part = np.empty(len(order), int)
    part[order] = np.resize([0, 1, 0, 2], len(order))
    return part[groups]


def _at_most(rows: Rows, count: int) -> Rows:
    return rows[(np.cumsum(rows.typical) <= count) | ~rows.typical]
