"""Looks for the cheapest network that meets the budget. It never sees the errors on the reporting samples."""

from dataclasses import replace

import numpy as np

from .cost import LINEAR, has_bypass
from .dataset import Dataset
from .job import Job
from .objective import rows_to_fit
from .oracle import OracleError, resample_worst
from .plan import next_wave
from .progress import Progress
from .transforms import choose_encoding, plain_encoding
from .trial import Fit, Problem, Trial
from .workers import Workers

MAX_WORK = 6e12  # Multiplications for one pass over the designs: about two minutes of one core.
MAX_RESAMPLINGS = 3
RESAMPLE_BELOW_LOAD = 2.5


class Search:
    def __init__(self, job: Job, dataset: Dataset, workers: Workers, progress: Progress) -> None:
        self._job, self._dataset, self._workers, self._progress = job, dataset, workers, progress
        self._fits: list[Fit] = []
        self._resamplings = MAX_RESAMPLINGS if job.oracle else 0

    def run(self) -> list[Fit]:
        """Every fit that was made. Those with a load of 1 or less meet the budget."""
        rows = rows_to_fit(self._job, self._dataset.fit)
        plain = Problem(self._job, self._dataset, plain_encoding(self._job, self._dataset.domain, rows))
        if self._try_linear(plain):
            return self._fits
        problem = replace(plain, encoding=choose_encoding(self._job, self._dataset.domain, rows))
        if problem.encoding != plain.encoding and self._try_linear(problem):
            return self._fits
        # No network without doubt can be right about a call that has no finite result.
        hopeless = not self._dataset.choose.rows.usable.all() and self._fits[-1].load > 1e6
        if not hopeless:
            problem = self._climb(problem)
        if not self._accepted() and (hopeless or self._doubt_may_help()):
            self._climb(replace(problem, doubting=True))
        return self._fits

    def _accepted(self) -> bool:
        return any(fit.load <= 1 for fit in self._fits)

    def _doubt_may_help(self) -> bool:
        return any(fit.trimmed_load < max(1.2, fit.load / 3) for fit in self._fits if fit.trial.design.depth)

    def _try_linear(self, problem: Problem) -> bool:
        (fit,) = self._run_wave(problem, [Trial(LINEAR)])
        if fit.float_load <= 1 < fit.load and not has_bypass(problem.encoding):
            self._run_wave(problem, [Trial(replace(LINEAR, precision="split"))])
        return self._accepted()

    def _climb(self, problem: Problem) -> Problem:
        history: list[Fit] = []
        while (spent := sum(fit.work for fit in history) / MAX_WORK) < 1:
            trials = next_wave(problem.encoding, history, spent)
            if not trials:
                break
            fits = self._run_wave(problem, trials)
            history += fits
            problem = self._resampled(problem, min(fits, key=lambda fit: fit.load))
        return problem

    def _run_wave(self, problem: Problem, trials: list[Trial]) -> list[Fit]:
        fits = self._workers.run(problem, trials)
        for fit in fits:
            self._fits.append(fit)
            self._progress.tried(fit, sum(each.work for each in self._fits) / MAX_WORK)
        return fits

    def _resampled(self, problem: Problem, best: Fit) -> Problem:
        """More samples help when the budget is near, and a few calls carry much of the error."""
        concentrated = best.trimmed_load < 0.8 * best.load and best.trimmed_load < RESAMPLE_BELOW_LOAD
        if not self._resamplings or self._accepted() or not concentrated:
            return problem
        self._resamplings -= 1
        random = np.random.default_rng([self._job.seed, self._resamplings])
        try:
            return replace(
                problem, dataset=resample_worst(self._job, problem.dataset, best.candidate, random)
            )
        except OracleError as error:
            self._resamplings = 0
            self._progress.note(f"going on without more samples, since running the region failed: {error}")
            return problem
