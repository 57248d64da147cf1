"""From samples to a verdict on a copy in cheaper arithmetic."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..acceptance import load, model_load
from ..allowance import Allowance
from ..coverage import covered
from ..dataset import Dataset, divide, thinned
from ..examination import hunt_with_holes
from ..gauges import as_judged
from ..job import Job
from ..limits import Limits, limits_of
from ..measurements import measurements
from ..model import Json
from ..oracle import OracleError, answered
from ..samples import Rows, join
from ..values import LARGEST_FLOAT
from ..verdict import cost_limit, judged, no_gain, result, too_dear
from .copy import MAX_TURNS, Copy
from .modes import ModeSearch, cheapest
from .reach import free_inputs, holds_at_any_scale, without_tiny_inputs
from .stretch import stretch

WORTHWHILE_COST = 0.92  # Both sides are counted in the same way, so a small gain is believed.
# Not where the guard is this share of the copy: the time of such code has been twice its count.
HEAVY_GUARD, WORTHWHILE_WITH_HEAVY_GUARD = 1 / 3, 0.5
COSTED_CALLS = 64
WORK = 6e7  # Slots, for one run over a part of the samples.
CALLS = (1024, 32768)
SEARCH_SHARE = 1 / 16
SLOWER_THAN_ORACLE = 16
ATTEMPTS = 4
COUNTEREXAMPLES = 128


def fit_copy(job: Job, samples: Rows) -> Json:
    """A guard on the samples' box is cheap, so their neighbourhood comes second. Raises OracleError."""
    dataset = divide(job, samples, whole_box=True)
    if job.oracle and job.recorded:
        with suppress(OracleError):  # The code may fail where no sample lies.
            verdict = _Search(job, dataset).run()
            if verdict["outcome"] != "over-budget":
                return verdict
    return _Search(job, divide(job, samples) if job.recorded else dataset).run()


class _Search:
    def __init__(self, job: Job, dataset: Dataset) -> None:
        assert job.routine is not None
        self._random = np.random.default_rng([job.seed, 1])
        self._slot_cost = float(job.routine["slot_cost"])
        self._written = Copy(
            job, Allowance(job, dataset), "w" * len(job.routine["sites"]), (Limits(),) * len(job.outputs)
        )
        self._few = dataset.fit[dataset.fit.typical][:COSTED_CALLS]
        self._exact_slots = max(self._written.run(self._few).slots, 1.0)
        self._job = replace(job, exact_cost=self._exact_slots * self._slot_cost)
        # Made-up calls are counted out by their cost.
        self._slow_job = replace(job, exact_cost=self._exact_slots * self._slot_cost * SLOWER_THAN_ORACLE)
        self._count = int(np.clip(WORK / self._exact_slots, *CALLS))
        self._dataset = thinned(dataset, self._count)

    def run(self) -> Json:
        job, dataset = self._job, self._dataset
        rows = thinned(dataset, max(int(self._count * SEARCH_SHARE), 512)).fit
        rows = join(rows[rows.typical], rows[~rows.typical][: np.count_nonzero(rows.typical) // 2])
        written = self._written.run(rows)
        copy = replace(
            self._written,
            most_turns=job.kept["most_turns"] if job.kept else min(2 * written.turns + 16, MAX_TURNS),
        )
        least = (
            min(cheapest(copy, loosens).run(self._few).slots for loosens in (True, False)) * self._slot_cost
        )
        if least > cost_limit(
            replace(job, force=job.force and not job.tuning), 0.98 if job.tuning else WORTHWHILE_COST
        ):
            return result("exact", no_gain(job, dataset, "its cheapest copy", least), [])
        if least > job.max_cost:
            return too_dear(job, "its cheapest copy", least)
        if load(job, replace(dataset.choose, rows=rows), written.outputs) > 1:
            return result(
                "over-budget",
                "rounding alone can take even an unchanged copy over the budget, as where nearly equal "
                "numbers are subtracted; raise error() or floor(), or move that step out of the region",
                [],
            )

        free = [] if job.kept else free_inputs(job, dataset)
        if free:
            unguarded = self._best(copy, rows)[0]
            if holds_at_any_scale(unguarded, dataset, free, self._random):
                return self._verdict(unguarded, rows, (), free)
        return self._guarded(copy, rows)

    def _best(self, copy: Copy, rows: Rows) -> tuple[Copy, float]:
        if self._job.kept:
            return replace(copy, modes=copy.routine["modes"]), 0.0
        return ModeSearch(rows, self._exact_slots).best(copy)

    def _guarded(self, copy: Copy, rows: Rows) -> Json:
        job, worst = self._slow_job, tuple[float, ...]()
        dataset, tiny = without_tiny_inputs(job, self._dataset, self._random)
        dataset = self._dataset = covered(job, dataset, always=job.recorded and not dataset.has_voids)
        copy = replace(copy, limits=limits_of(job, dataset))
        rows = rows[dataset.admits(rows.inputs)]
        if job.oracle:
            rows = join(
                rows,
                answered(job, dataset, tiny),
                *([dataset.cover.rows[: len(rows) // 2]] if dataset.cover else []),
            )
        for _ in range(ATTEMPTS):
            copy, slots = self._best(copy, rows)
            suspects = self._dataset.known
            if job.oracle:
                catch, self._dataset = hunt_with_holes(
                    job, self._dataset, copy, slots * self._slot_cost, self._random
                )
                worst, suspects = catch.worst, catch.bad
                if catch.load <= 1 or not job.bounds_every_call:
                    suspects = (
                        self._dataset.known[:0]
                        if model_load(job, self._dataset, copy) <= 1
                        else self._dataset.known
                    )
            elif model_load(job, self._dataset, copy) <= 1:
                break
            if not len(suspects):
                break
            rows = join(rows[self._dataset.admits(rows.inputs)], self._worst_of(copy, suspects))
        verdict = self._verdict(copy, rows, worst, [])
        wide = stretch(job, self._dataset, copy, self._random) if verdict["choice"] is not None else None
        if not wide:
            return verdict
        self._dataset = wide.dataset
        wider = self._verdict(wide.copy, rows, tuple(map(max, wide.worst, worst)), [])
        return verdict if wider["choice"] is None else wider

    def _worst_of(self, copy: Copy, rows: Rows) -> Rows:
        errors = np.abs(as_judged(self._job, rows, copy.outputs(rows)[0]) - rows.outputs)
        shares = np.nan_to_num(
            [each / copy.allowance.of(index, rows.outputs[index]) for index, each in enumerate(errors)]
        )
        return rows[np.argsort(-shares.max(axis=0), kind="stable")[:COUNTEREXAMPLES]]

    def _verdict(self, copy: Copy, rows: Rows, worst: tuple[float, ...], free: list[int]) -> Json:
        job, dataset = self._job, self._dataset
        if set(copy.modes) == {"w"}:
            return result("over-budget", "each of its operations needs the arithmetic that it has", [])
        guarded = [span for index, span in enumerate(dataset.domain) if index not in free]
        guard = sum(1 if span.is_even else 2 if span.is_narrow else 4 for span in guarded)
        slots = copy.run(rows[rows.typical]).slots + guard
        described = measurements(job, dataset, copy, slots * self._slot_cost, worst) | copy.described()
        for index in free:
            described["domain"][index] = {
                "input": job.inputs[index].name,
                "low": -LARGEST_FLOAT,
                "high": LARGEST_FLOAT,
                "any": True,
            }
        share = WORTHWHILE_WITH_HEAVY_GUARD if guard > HEAVY_GUARD * slots else WORTHWHILE_COST
        return judged(job, dataset, described, model_load(job, dataset, copy), "copy", share)
