"""A copy of the region with a mode for each operation. approxcc runs it."""

import json
from dataclasses import asdict, dataclass, replace

import numpy as np

from ..allowance import Allowance
from ..gauges import as_fitted
from ..job import Job, JobError, Output
from ..limits import Limits
from ..model import Json
from ..oracle import OracleError, exchange
from ..samples import Rows
from ..values import Array

MAX_TURNS = 1 << 20
ROUNDINGS_OF_SUM = 2  # In steps of the sum. It covers four terms in one call.
ROUNDINGS_OF_LONG_SUM = 8  # And this covers 64.
# Terms that are off by less than a step over this round two additions otherwise in under 0.06% of calls.
RARELY_TWICE = 30


@dataclass(frozen=True)
class Run:
    """What a copy did with some calls."""

    outputs: Array  # Each as far from the exact one as a GPU may make it.
    declined: Array
    slots: float  # For a call.
    turns: int
    # For each site.
    blame: Array
    is_at_risk: Array
    failures: Array


@dataclass(frozen=True)
class Copy:
    job: Job
    allowance: Allowance
    modes: str  # A letter for each site, as in tool/technique/math/sites.h.
    limits: tuple[Limits, ...]
    most_turns: int = MAX_TURNS

    @property
    def routine(self) -> Json:
        assert self.job.routine is not None
        return self.job.routine

    def with_mode(self, site: int, letter: str) -> "Copy":
        return replace(self, modes=self.modes[:site] + letter + self.modes[site + 1 :])

    def run(self, rows: Rows) -> Run:
        job = self.job
        weights = [
            np.nan_to_num(1 / self.allowance.of(*pair), posinf=1e300) for pair in enumerate(rows.outputs)
        ]
        command = [*self.routine["interpreter"], self.modes, str(self.most_turns)]
        try:
            answers, printed = exchange(command, np.vstack([rows.inputs, *weights]), 3 * len(job.outputs))
        except OracleError as error:
            raise JobError(f"cannot run its copy: {error}") from error
        totals, bounds, noise = np.split(answers.copy(), 3)
        values = as_fitted(job, replace(rows, outputs=totals)).outputs
        with np.errstate(invalid="ignore"):
            for index in self._running_sums():
                own = (each[index] for each in (totals, rows.outputs, values, bounds, noise))
                values[index], bounds[index], noise[index] = _without_rounding_of_sum(
                    job.outputs[index], *own
                )
            bounds += noise
        furthest = values + np.copysign(
            np.minimum(np.nan_to_num(bounds, nan=np.inf), 1e30), np.nan_to_num(values - rows.outputs)
        )
        outputs, plain = self._finished(furthest), self._finished(values)
        declined, parts = np.asarray(np.isnan(plain).any(axis=0)), json.loads(printed)
        blame, is_at_risk, failures, slots = (
            np.sum([part[name] for part in parts], axis=0)
            for name in ("blame", "at_risk", "failures", "slots")
        )
        turns = max(part["turns"] for part in parts)
        return Run(
            np.where(declined, rows.outputs, outputs),
            declined,
            slots / max(len(rows), 1),
            turns,
            blame**0.25,
            is_at_risk > 0,
            failures,
        )

    def _running_sums(self) -> list[int]:
        """The bounds hold all that a copy does to their terms, unless it has an operation in double."""
        if any("f" in letters for letters in self.routine["sites"]):
            return []
        outputs = enumerate(self.job.outputs)
        return [index for index, each in outputs if each.change_of is not None and each.metric == "each"]

    def _finished(self, values: Array) -> Array:
        parts = zip(self.limits, self.job.outputs, values, strict=True)
        return np.array([limits.finish(output, own) for limits, output, own in parts])

    def outputs(self, rows: Rows) -> tuple[Array, Array]:
        run = self.run(rows)
        return run.outputs, run.declined

    def described(self) -> Json:
        limits = [asdict(each) for each in self.limits]
        return {
            "routine": self.routine["routine"],
            "modes": self.modes,
            "most_turns": self.most_turns,
            "limits": limits,
        }


def _without_rounding_of_sum(
    output: Output, total: Array, exact: Array, change: Array, bound: Array, noise: Array
) -> tuple[Array, Array, Array]:
    """A sum's last place may be far larger than a term, and the copy rounds to it as the original does."""
    step = np.nan_to_num(output.step[0] * np.abs(total), posinf=0)
    size = np.maximum(np.abs(exact), output.own_floor)
    # A term that the sum swallowed was not 0, and its error is a share of what it was.
    share = np.divide(size, step / 2, out=np.ones_like(step), where=size < step / 2)
    beyond_short, beyond_long = (
        np.maximum(noise - steps * step, 0) for steps in (ROUNDINGS_OF_SUM, ROUNDINGS_OF_LONG_SUM)
    )
    return (
        np.where(np.abs(change - exact) <= step, exact, change),
        bound * share,
        np.clip(RARELY_TWICE * bound * share, beyond_long, beyond_short),
    )
