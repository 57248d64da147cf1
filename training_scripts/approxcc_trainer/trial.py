"""Fits one design, and gives up as soon as its progress shows that it will not meet the budget."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Event

import numpy as np

from .candidate import Candidate, load, total_cost
from .cost import Design, has_bypass
from .curvature import MAX_DENSE_WEIGHTS
from .dataset import Dataset, HeldOut
from .derivatives import Pass
from .doubt import MAX_EXACT_SHARE, SHARES, badness, with_doubt
from .encoding import Encoding
from .job import Job
from .network import Network
from .objective import Objective, make_objective, rows_to_fit
from .refine import Refiner
from .rounding import round_weights
from .start import least_squares, perceptron
from .values import Array

# Steps, and calls for each weight. Every round draws its calls afresh.
ROUNDS = (
    (8, 5),
    (8, 5),
    (12, 6),
    (16, 8),
    (20, 8),
    (24, 10),
    (28, 10),
    (32, 12),
    (32, 16),
    (32, 16),
    (24, 32),
)
MIN_CALLS, MAX_CALLS = 2048, 16384
TRIMMED_SHARE = 0.005
HOPELESS = 1e9  # Stands for an unbounded load, so that loads can be divided.


@dataclass(frozen=True)
class Problem:
    job: Job
    dataset: Dataset
    encoding: Encoding
    doubting: bool = False

    @cached_property
    def objective(self) -> Objective:
        return make_objective(self.job, self.encoding, rows_to_fit(self.job, self.dataset.fit))


@dataclass(frozen=True)
class Trial:
    design: Design
    attempt: int = 0
    start: Network | None = None


@dataclass(frozen=True)
class Fit:
    trial: Trial
    candidate: Candidate
    cost: float
    load: float  # With the arithmetic that ships.
    float_load: float  # With no rounding to fp16.
    rounding_load: float  # Of that rounding alone.
    trimmed_load: float  # If the worst calls ran exactly.
    work: float  # Roughly the multiplications that the fit took.


def run_trial(problem: Problem, trial: Trial, cancelled: Event | None = None) -> Fit:
    with np.errstate(all="ignore"):  # A step that overflows has an infinite loss, and is turned down for it.
        return _Run(problem, trial).fit(cancelled or Event())


class _Run:
    def __init__(self, problem: Problem, trial: Trial) -> None:
        self._problem, self._trial, self._design = problem, trial, trial.design
        self._random = np.random.default_rng([problem.job.seed, trial.attempt, *str(trial.design).encode()])
        self._choose = problem.dataset.choose
        self._choose_features = problem.encoding.features_of(self._choose.rows.inputs)
        self._weights = trial.design.weight_count(problem.encoding)
        self._work = 0.0

    def fit(self, cancelled: Event) -> Fit:
        refiner = Refiner(self._trial.start or self._first_network(), self._design.precision, self._random)
        best, loads, fits = refiner.network, [self._float_load(refiner.network)], []
        for index, (steps, calls_per_weight) in enumerate(ROUNDS):
            if loads[-1] <= 1:
                fits.append(self._finish(refiner.network))
            if cancelled.is_set() or any(fit.load <= 1 for fit in fits) or self._is_hopeless(loads):
                break
            batch = self._batch(refiner.network, calls_per_weight, plain=index == 0 and not self._trial.start)
            refiner.run(batch, steps)
            self._work += steps * len(batch) * self._weights * (min(self._weights, MAX_DENSE_WEIGHTS) + 300)
            loads.append(self._float_load(refiner.network))
            if loads[-1] <= min(loads):
                best = refiner.network
        if not any(fit.load <= 1 for fit in fits):
            fits.append(self._finish(best))
        return replace(min(fits, key=lambda fit: fit.load), work=self._work)

    def _first_network(self) -> Network:
        objective = self._problem.objective
        if self._design.depth == 0:
            return least_squares(objective)
        seed = int(self._random.integers(1 << 31))
        return perceptron(self._design, objective, has_bypass(self._problem.encoding), seed)

    def _is_hopeless(self, loads: list[float]) -> bool:
        """Extends the fall of the load over the last two rounds as a power of the steps taken."""
        done = len(loads) - 1
        if self._design.depth == 0:
            return loads[-1] > (4 if done == 0 else 1.2)
        if done < 2:
            return False
        steps = np.cumsum([4, *(steps for steps, _ in ROUNDS)])
        rate = math.log(min(loads[:-2]) / min(loads) + 1e-9) / math.log(steps[done] / steps[done - 2])
        return bool(min(loads) * (steps[done] / steps[-1]) ** min(max(rate, 0.15), 1.3) > 1.1)

    def _batch(self, network: Network, calls_per_weight: int, plain: bool = False) -> Objective:
        objective = self._problem.objective
        residuals = objective.residuals(Pass(network, objective.features).results)
        if self._problem.doubting:  # The worst calls will run exactly, so they must not bend the fit.
            losses = (residuals * residuals).sum(axis=0)
            mass = objective.mass * (losses <= np.quantile(losses, 1 - TRIMMED_SHARE))
            objective = replace(objective, mass=mass / mass.sum())
        if plain:  # A high power would only chase the start's accidents.
            objective = replace(objective, power=np.minimum(objective.power, 2))
        count = min(max(calls_per_weight * self._weights, MIN_CALLS), MAX_CALLS)
        return objective.tuned_to(residuals).draw(count, residuals, self._random)

    def _float_outputs(self, network: Network) -> Array:
        return self._problem.encoding.decode(Pass(network, self._choose_features).results)

    def _load(self, approximate: Array, held_out: HeldOut | None = None) -> float:
        return min(max(load(self._problem.job, held_out or self._choose, approximate), 1e-9), HOPELESS)

    def _trimmed(self, approximate: Array, share: float) -> Array:
        """The outputs if a perfect doubt output sent this share of the calls to the exact code."""
        exact = self._choose.rows.outputs
        scores = np.minimum(badness(self._problem.job, exact, approximate), 1e30)
        limit = np.quantile(scores[self._choose.rows.typical], 1 - share)
        return np.where((scores > limit) | (scores == 1e30), exact, approximate)

    def _float_load(self, network: Network) -> float:
        outputs = self._float_outputs(network)
        return self._load(self._trimmed(outputs, 2 * TRIMMED_SHARE) if self._problem.doubting else outputs)

    def _finish(self, network: Network) -> Fit:
        problem, rows = self._problem, self._choose.rows
        candidate = Candidate(self._design, problem.encoding, self._as_shipped(network))
        outputs, unrounded = candidate.outputs(rows)[0], self._float_outputs(network)
        trimmed_load = self._load(self._trimmed(outputs, SHARES[-1]))
        rounding_load = self._load(np.where(rows.usable, rows.outputs + (outputs - unrounded), rows.outputs))
        reached, share = self._load(outputs), 0.0
        if problem.doubting and trimmed_load <= 1 < reached:
            for doubting in with_doubt(problem.job, candidate, problem.dataset.fit):
                outputs, doubted = doubting.outputs(rows)
                if reached > 1 and doubted[rows.typical].mean() <= MAX_EXACT_SHARE:
                    candidate, reached, share = (
                        doubting,
                        self._load(outputs),
                        float(doubted[rows.typical].mean()),
                    )
        cost = total_cost(problem.job, problem.dataset, candidate, share)
        return Fit(
            self._trial, candidate, cost, reached, self._float_load(network), rounding_load, trimmed_load, 0
        )

    def _as_shipped(self, network: Network) -> Network:
        if self._design.depth == 0 and has_bypass(self._problem.encoding):  # Then nothing meets fp16.
            weights, biases = network.layers()[0]
            matrix = np.column_stack([np.zeros_like(weights), biases, weights]).astype(np.float32)
            return Network(network.activation, (matrix,), weights.shape[1])
        return round_weights(network, self._design.precision, self._batch(network, 6), self._random)
