"""Looks for the cheapest network that meets the budget. It never sees errors on the reporting samples."""

import math
from dataclasses import replace

import numpy as np

from .acceptance import UNBOUNDED, judge
from .candidate import Candidate
from .cost import LINEAR, Design, free_share, has_bypass
from .dataset import Dataset
from .doubt import MAX_EXACT_SHARE
from .examination import examine, holes_for
from .holes import cut_holes
from .hunt import hunt
from .job import Job
from .metrics import METRICS
from .objective import fittable
from .oracle import can_draw, explore_tail, resample_worst
from .plan import next_wave
from .progress import Progress
from .pruning import without_idle_inputs
from .transforms import choose_encoding, other_encoding, plain_encoding
from .trial import SMALL_NETWORK, Fit, Problem, Trial, priced
from .workers import Workers

MAX_WORK = 3e12  # Multiplications for one pass over the designs: about a minute of one core.
MAX_PASSES = 2.5
MAX_RESAMPLINGS = 3
RARE_CLASS = 10  # Misses that the budget allows a value on the choosing samples.
MOST_EXCLUDED = 0.045  # Of the calls: holes and doubt together.
HOLE_SHARES = (0.012, 0.03, MOST_EXCLUDED)  # What all holes may take, each time that no network will do.
MAX_CARVINGS = 6
SINGULAR = 6  # A load that may come from a pole, a jump or a peak, which no larger network fits.
OUT_OF_REACH = 12  # A load at which a deep network gives way to another technique.
POLISH = 4  # The choice is trained on towards a budget so many times as tight.
IN_REACH = 1.5  # A load from which more samples may lead to the budget.


class Search:
    def __init__(
        self, job: Job, dataset: Dataset, workers: Workers, progress: Progress, persists: bool = True
    ) -> None:
        """Unless it `persists`, it gives up where holes or doubt would cost time."""
        self._persists = persists
        self._job, self._workers, self._progress = job, workers, progress
        self._rows = dataset.fit[fittable(job, dataset.fit)]
        self._problem = Problem(job, dataset, plain_encoding(job, dataset.domain, self._rows))
        self._fits: list[Fit] = []
        self._random = np.random.default_rng([job.seed, 1])
        self._resamplings = MAX_RESAMPLINGS if job.oracle else 0
        self._may_explore = can_draw(job, dataset.fit)
        self._may_race = True
        self._carvings = MAX_CARVINGS if job.bounds_every_call else 0
        self._has_counterexamples = False
        self._work = 0.0

    @property
    def dataset(self) -> Dataset:
        return self._problem.dataset

    def run(self) -> list[Fit]:
        """Every fit that was made. Those with a load of 1 or less meet the budget."""
        if self._try_linear():
            return self._fits
        encoding = choose_encoding(self._job, self._problem.dataset.domain, self._rows)
        if encoding != self._problem.encoding:
            self._problem = replace(self._problem, encoding=encoding)
            if self._try_linear():
                return self._fits
        # No network without doubt can be right about a call that has no finite result.
        needs_doubt = not self._cut_out_unusable_calls() and self._fits[-1].load == UNBOUNDED
        if not needs_doubt:
            self._climb()
            if self._is_outclassed():
                return self._fits
            for share in HOLE_SHARES if self._persists else ():
                self._climb_with_holes(share)
            self._climb_without_idle_inputs()
        may_doubt = self._persists and self.dataset.excluded_share < MOST_EXCLUDED - MAX_EXACT_SHARE
        if not self._accepted() and may_doubt and (needs_doubt or any(map(_doubt_may_help, self._fits))):
            self._problem = replace(self._problem, encoding=replace(self._problem.encoding, doubt=True))
            self._resamplings, self._carvings = MAX_RESAMPLINGS if self._job.oracle else 0, 0
            self._climb()
        return self._fits

    def polish(self, fit: Fit) -> Fit:
        """After `run`: the accepted fit with more training, which costs a call nothing, if that helps."""
        design, encoding = fit.trial.design, fit.candidate.encoding
        if (
            not design.depth
            or encoding.doubt
            or fit.load * POLISH < 1
            or design.weight_count(encoding) > SMALL_NETWORK
        ):
            return fit
        problem = Problem(replace(self._job, budget=self._job.budget / POLISH), self.dataset, encoding)
        (better,) = self._workers.run(problem, [replace(fit.trial, start=fit.unrounded)])
        better = replace(better, load=judge(self._job, self.dataset, better.candidate).load)
        if better.load > 0.9 * fit.load or not (self._job.oracle and self._job.bounds_every_call):
            return fit if better.load > 0.9 * fit.load else better
        catch = hunt(self._job, self.dataset, better.candidate, self._random)
        return (
            fit
            if catch.load > 1
            else replace(better, candidate=replace(better.candidate, worst_found=catch.worst))
        )

    def shield(self, fit: Fit) -> Fit:
        """After `run`, under metrics that bound no single call: cuts out grave errors, if that is free."""
        return fit if self._job.bounds_every_call else self._examined(fit)

    def try_doubt(self) -> list[Fit]:
        """After `run`: one network with doubt, if none was tried and one might meet the budget for less."""
        limit = min((fit.cost for fit in self._fits if fit.load <= 1), default=math.inf)
        hopeful = [fit for fit in self._fits if fit.cost < limit and _doubt_may_help(fit)]
        if self._problem.encoding.doubt or not hopeful:
            return []
        best = min(hopeful, key=lambda fit: (max(fit.trimmed_load, 1), fit.cost))
        problem = replace(self._problem, encoding=replace(best.candidate.encoding, doubt=True))
        return self._workers.run(problem, [Trial(best.trial.design)])

    def _accepted(self) -> bool:
        return any(fit.load <= 1 for fit in self._fits)

    def _try_linear(self) -> bool:
        (fit,) = self._run_wave(self._problem, [Trial(LINEAR)])
        if fit.float_load <= 1 < fit.load and not has_bypass(self._problem.encoding):
            self._run_wave(self._problem, [Trial(replace(LINEAR, precision="split"))])
        return self._accepted()

    def _climb_with_holes(self, share: float) -> None:
        telling = min(self._fits, key=lambda fit: (fit.trimmed_load, fit.load))
        if not self._accepted() and self._carve(telling, share - self.dataset.excluded_share, 0.9):
            self._climb(telling.trial.design)

    def _is_outclassed(self) -> bool:
        is_tried = any(fit.trial.design.is_telling for fit in self._fits)
        return (
            (self._job.has_rival or self._job.tuning)
            and is_tried
            and min(fit.trimmed_load for fit in self._fits) > OUT_OF_REACH
        )

    def _may_go_on(self, history: list[Fit]) -> bool:
        if self._is_outclassed():
            return False
        if self._carvings and self._persists and _has_stalled(history):
            return False
        return self._work < MAX_PASSES * MAX_WORK and not _held_by_rare_calls(history)

    def _climb(self, first: Design | None = None) -> None:
        history: list[Fit] = []
        while (spent := _spent(history)) < 1 and self._may_go_on(history):
            trials = (
                [Trial(first)]
                if first and first.depth and not history
                else next_wave(self._problem, history, spent)
            )
            if not trials:
                return
            fits = self._run_wave(self._problem, trials)
            history += fits
            if rival := self._race_encodings(fits):
                history, fits = [rival], [rival]
            best = min(fits, key=lambda fit: fit.load)
            if self._carve_if_singular(best):
                history = []
                continue
            history = self._refit_on_more_samples(best, history)

    def _carve_if_singular(self, best: Fit) -> bool:
        if self._accepted() or best.load < SINGULAR:
            return False
        if self._carve(best, free_share(best.candidate.network_cost, self._job.exact_cost), 0.3):
            return True
        is_capable = best.trial.design.is_telling
        share = HOLE_SHARES[0] - self.dataset.excluded_share
        return self._persists and is_capable and best.load > 2 * SINGULAR and self._carve(best, share, 0.3)

    def _carve(self, fit: Fit, share: float, gain: float) -> bool:
        """Cuts holes round the fit's worst calls, if its worst error falls to `gain` times as much."""
        if not self._carvings or share <= 0 or self._work >= MAX_PASSES * MAX_WORK:
            return False
        holes = holes_for(self._job, self.dataset, fit.candidate, share, gain)
        if holes:
            self._carvings -= 1
            self._start_again(self.dataset.excluding(holes))
        return bool(holes)

    def _cut_out_unusable_calls(self) -> bool:
        """True if no call without a finite result is left."""
        rows = self.dataset.known
        if self._carvings and not rows.usable.all():
            holes, held = cut_holes(self._job, self.dataset, rows.inputs[:, ~rows.usable], HOLE_SHARES[1])
            if held.all():
                self._start_again(self.dataset.excluding(holes))
        return bool(self.dataset.choose.rows.usable.all())

    def _start_again(self, dataset: Dataset) -> None:
        self._rows = dataset.fit[fittable(self._job, dataset.fit)]
        encoding = choose_encoding(self._job, dataset.domain, self._rows)
        self._problem = replace(self._problem, dataset=dataset, encoding=encoding)
        self._fits = self._fits[-1:]  # They were judged on calls that are no longer asked for.
        self._fits = [replace(fit, load=UNBOUNDED, trimmed_load=UNBOUNDED) for fit in self._fits]
        self._resamplings, self._may_race = MAX_RESAMPLINGS if self._job.oracle else 0, True

    def _climb_without_idle_inputs(self) -> None:
        accepted = [fit for fit in self._fits if fit.load <= 1]
        if not accepted:
            return
        best = min(accepted, key=lambda fit: fit.cost)
        if encoding := without_idle_inputs(self._problem, best.candidate):
            # More samples would void the fit that is already good enough.
            self._resamplings, self._may_explore, self._may_race = 0, False, False
            job = replace(self._problem.job, max_cost=min(self._problem.job.max_cost, best.cost))
            self._problem = replace(self._problem, job=job, encoding=encoding)
            self._climb()

    def _refit_on_more_samples(self, best: Fit, history: list[Fit]) -> list[Fit]:
        while self._sample_more(best):
            # What met the budget on fewer samples no longer counts.
            self._fits = [fit for fit in self._fits if fit.load > 1]
            (again,) = self._run_wave(self._problem, [replace(best.trial, start=best.unrounded)])
            history = [*(fit for fit in history if fit.load > 1), again]
            if again.load > max(1, 0.85 * best.load):
                break
            best = again
        return history

    def _run_wave(self, problem: Problem, trials: list[Trial]) -> list[Fit]:
        fits = self._workers.run(problem, trials)
        if self._job.bounds_every_call:
            fits = [self._examined(fit) if fit.load <= 1 else fit for fit in fits]
        for fit in fits:
            self._fits.append(fit)
            self._work += fit.work
            self._progress.tried(fit, self._work / MAX_WORK)
        return fits

    def _examined(self, fit: Fit) -> Fit:
        if not self._job.oracle:
            return fit
        fit, dataset = examine(self._job, self.dataset, fit, self._random)
        self._has_counterexamples = fit.load > 1
        self._problem = replace(self._problem, dataset=dataset)
        return priced(self._job, dataset, fit)

    def _race_encodings(self, fits: list[Fit]) -> Fit | None:
        """Once, repeats a capable fit with other output transforms, and keeps them if they do better."""
        capable = [
            fit for fit in fits if fit.trial.design.depth > 1 and fit.trial.design.activation == "tanh"
        ]
        if not self._may_race or self._accepted() or not capable:
            return None
        self._may_race = False
        rival = replace(self._problem, encoding=other_encoding(self._job, self._problem.encoding, self._rows))
        if rival.encoding == self._problem.encoding:
            return None
        (fit,) = self._run_wave(rival, [Trial(capable[0].trial.design)])
        if fit.load > max(0.85 * capable[0].load, 1):
            return None
        self._problem = replace(self._problem, encoding=rival.encoding)
        return fit

    def _sample_more(self, best: Fit) -> bool:
        """Asks the oracle where that may help. True if there are more samples now."""
        dataset = self._problem.dataset
        if self._has_counterexamples and not self._accepted():
            self._has_counterexamples = False
            return True
        if best.trimmed_load > IN_REACH:
            return False
        if self._may_explore and _has_heavy_tail(self._job, dataset, best.candidate):
            self._may_explore = False
            dataset = explore_tail(self._job, dataset, best.candidate, self._random)
        elif self._resamplings and not self._accepted() and best.trimmed_load < 0.7 * best.load:
            self._resamplings -= 1
            dataset = resample_worst(self._job, dataset, best.candidate, self._random)
        else:
            return False
        self._problem = replace(self._problem, dataset=dataset)
        return True


def _spent(history: list[Fit]) -> float:
    """The share of a pass's work that is used up. Little goes into meeting a met budget for less."""
    accepted = next((index for index, fit in enumerate(history) if fit.load <= 1), len(history))
    if sum(fit.work for fit in history[accepted + 1 :]) > MAX_WORK / 8:
        return 1.0
    return sum(fit.work for fit in history) / MAX_WORK


def _doubt_may_help(fit: Fit) -> bool:
    return fit.trial.design.depth > 0 and fit.trimmed_load < min(max(1.2, fit.load / 3), 0.8 * fit.load)


def _has_stalled(history: list[Fit]) -> bool:
    """Whether larger networks have stopped gaining, well short of the budget, where holes would."""
    loads = {fit.trial.design.form: fit.float_load for fit in history if fit.trial.design.depth > 1}
    deep = list(loads.values())
    if len(deep) < 3 or min(fit.load for fit in history) <= IN_REACH or min(deep) <= IN_REACH:
        return False
    return min(deep[-2:]) > 0.85 * min(deep[:-2]) and history[-1].trimmed_load < 0.7 * history[-1].load


def _held_by_rare_calls(history: list[Fit]) -> bool:
    """Whether network after network would do, but for a few calls that larger ones fit no better."""
    loads = {
        fit.trial.design: fit.load
        for fit in history
        if fit.trimmed_load < min(IN_REACH, fit.load / 3) and not fit.candidate.encoding.doubt
    }
    held = list(loads.values())
    return len(held) >= 2 and 0.7 * min(held[:-1]) < held[-1] and min(fit.load for fit in history) > IN_REACH


def _has_heavy_tail(job: Job, dataset: Dataset, candidate: Candidate) -> bool:
    """Whether one call, if only on the domain's boundary, has enough error to move a figure."""
    rows = dataset.choose.rows
    if dataset.has_bad_calls_on_boundary:
        return True
    for output, exact, values in zip(job.outputs, rows.outputs, candidate.outputs(rows)[0], strict=True):
        if output.metric == "mismatch":
            if np.unique(exact[rows.typical], return_counts=True)[1].min() * job.budget < RARE_CLASS:
                return True
        elif output.metric != "p99_rel":
            errors = output.errors(exact, values)
            parts = (errors / (errors.max() or 1.0)) ** min(METRICS[output.metric].power, 2)
            if not parts.max() <= 0.1 * parts[rows.typical].sum():
                return True
    return False
