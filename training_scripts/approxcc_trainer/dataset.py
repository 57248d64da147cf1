"""Divides samples into those for fitting, choosing and reporting."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .branches import untaken_branches
from .domain import Domain, contains, declared_domain, sampled_domain, with_placeholders
from .formula import Formula, holds
from .job import Job, JobError
from .jumps import Jump, find_jumps
from .metrics import METRICS
from .neighbourhood import voids
from .samples import Rows, join
from .values import Array, is_written

MIN_DISTINCT_ROWS = 32
MAX_FIT_ROWS = 49152
MAX_HELD_OUT_ROWS = 32768


@dataclass(frozen=True)
class HeldOut:
    rows: Rows

    @cached_property
    def groups(self) -> Array:
        return self.rows.groups()

    @cached_property
    def depths(self) -> Array:
        """For each call, the share of the domain that lies as near to the faces as it does."""
        inputs = self.rows.inputs[np.ptp(self.rows.inputs, axis=1) > 0]
        places = (inputs - inputs.min(axis=1, keepdims=True)) / np.ptp(inputs, axis=1, keepdims=True)
        return np.asarray(np.prod(2 * np.minimum(places, 1 - places), axis=0))

    def counted(self, metric: str, output: int) -> Array:
        """The rows that a metric is taken over: an average must follow the calls' distribution."""
        return np.asarray(
            (self.rows.typical | METRICS[metric].worst_case) & is_written(self.rows.outputs[output])
        )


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
    jumps: dict[int, Jump]  # By output.
    exclusions: tuple[Formula, ...] = ()  # The guard turns away calls of the domain for which one holds.
    excluded_share: float = 0.0  # Of the calls in the domain.
    has_voids: bool = False  # Some exclusions are only there since no sample lay in them.
    cover: HeldOut | None = None  # Calls from all that the guard admits. A choice must hold on them too.
    sampled_box: Domain | None = None  # Set if the domain reaches beyond the samples.

    def admits(self, inputs: Array) -> Array:
        return np.asarray(contains(self.domain, inputs) & ~_any_holds(self.exclusions, inputs))

    def excluding(self, conditions: Sequence[Formula]) -> "Dataset":
        def rest(rows: Rows) -> Rows:
            return rows[~_any_holds(conditions, rows.inputs)]

        known = join(self.fit, self.choose.rows, self.report.rows)
        # One call more than were seen, since a hole that no sample fell into is not empty.
        calls = np.count_nonzero(known.typical)
        share = (calls - np.count_nonzero(rest(known).typical) + 1) / (calls + 1)
        return replace(
            self,
            fit=rest(self.fit),
            choose=HeldOut(rest(self.choose.rows)),
            report=HeldOut(rest(self.report.rows)),
            confirm=HeldOut(rest(self.confirm.rows)),
            cover=self.cover and HeldOut(rest(self.cover.rows)),
            jumps=find_jumps(rest(self.fit)) if self.jumps else {},
            exclusions=(*self.exclusions, *conditions),
            excluded_share=self.excluded_share + (1 - self.excluded_share) * float(share),
        )

    @property
    def known(self) -> Rows:
        """All that a search may look at."""
        return join(self.fit, self.choose.rows, (self.cover or self.choose).rows)

    @cached_property
    def output_sizes(self) -> list[float]:
        """Each output's usual size."""
        finite = [np.abs(values[np.isfinite(values) & self.fit.typical]) for values in self.fit.outputs]
        return [float(np.quantile(sizes, 0.75) or sizes.max()) for sizes in finite]

    @cached_property
    def output_ends(self) -> list[tuple[float, float]]:
        """Each output's least and greatest value. Of the reporting calls, only the boundary's count."""
        boundary = self.report.rows[~self.report.rows.typical]
        outputs = join(
            self.fit, self.choose.rows, self.confirm.rows, boundary, (self.cover or self.choose).rows
        ).outputs
        finite = [values[np.isfinite(values)] for values in outputs]
        return [(float(values.min()), float(values.max())) for values in finite]


def thinned(dataset: Dataset, count: int) -> Dataset:
    """With no more than so many typical calls in each part, for a model that is slow to run."""
    choose, report = (HeldOut(_at_most(each.rows, count)) for each in (dataset.choose, dataset.report))
    fit = _at_most(dataset.fit, count)
    return replace(dataset, fit=fit, choose=choose, report=report, confirm=HeldOut(fit))


def _any_holds(conditions: Sequence[Formula], inputs: Array) -> Array:
    found = np.zeros(inputs.shape[1], bool)
    for condition in conditions:
        found |= holds(condition, inputs)
    return found


def divide(job: Job, samples: Rows, whole_box: bool = False) -> Dataset:
    """The guard admits only the neighbourhood of recorded samples, unless the `whole_box` will be covered."""
    rows = samples[contains(declared_domain(job), samples.inputs)]
    if len(rows) == 0:
        raise JobError(f"no sample of '{job.name}' has finite inputs that lie inside the declared ranges")
    _require_results(job, rows[rows.usable], 1, "no")
    domain = sampled_domain(job, rows)
    rows = with_placeholders(domain, rows[contains(domain, rows.inputs)])
    random = np.random.default_rng(job.seed)
    outside_share = 1 - np.count_nonzero(rows.typical) / (np.count_nonzero(samples.typical) or 1)
    branches = untaken_branches(job, domain, rows)
    untaken = _any_holds(branches, rows.inputs)
    excluded_share = float(untaken[rows.typical].mean()) if rows.typical.any() else 0.0
    rows = rows[~untaken]
    is_covered = job.oracle is not None and job.bounds_every_call
    empty = (
        voids(domain, rows.inputs, is_covered, np.random.default_rng(job.seed))
        if job.recorded and not whole_box and len(rows) >= MIN_DISTINCT_ROWS
        else []
    )
    exclusions = (*branches, *(void.condition for void in empty))
    rows = rows[random.permutation(len(rows))].that_write()
    part = _parts(job, rows, random)
    fit = _at_most(rows[part == 0], MAX_FIT_ROWS)
    choose, report = (HeldOut(_at_most(rows[part == index], MAX_HELD_OUT_ROWS)) for index in (1, 2))
    for each in (fit, choose.rows, report.rows):
        _require_results(job, each[each.typical & each.usable], MIN_DISTINCT_ROWS // 4, "too few")
    bad_boundary = bool(np.any(~samples.typical & ~samples.usable))
    return Dataset(
        domain,
        fit,
        choose,
        report,
        HeldOut(fit),
        float(outside_share),
        bad_boundary,
        find_jumps(fit),
        exclusions,
        excluded_share + sum(void.miss for void in empty),
        bool(empty),
    )


def _require_results(job: Job, rows: Rows, count: int, how_many: str) -> None:
    counts = np.isfinite(rows.outputs).sum(axis=1)
    if counts.min() < count:
        name = job.outputs[int(counts.argmin())].name
        raise JobError(
            f"{how_many} samples of '{job.name}' have a value of '{name}' to fit: it is unwritten, "
            "or an output is NaN or infinite"
        )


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
