"""Fits one design, and gives up as soon as its progress shows that it will not meet the budget."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from threading import Event

import numpy as np

from .acceptance import cover_load, judge, load
from .candidate import Candidate, total_cost
from .cost import Design, has_bypass
from .curvature import MAX_DENSE_WEIGHTS
from .dataset import Dataset
from .derivatives import Pass
from .doubt import SHARES, teach_doubt, with_perfect_doubt
from .encoding import Encoding
from .job import Job
from .network import Network
from .objective import Objective, make_objective
from .refine import Refiner
from .rounding import round_weights, storable
from .start import least_squares, perceptron
from .values import Array

# Steps, and calls for each weight. Every round draws its calls afresh.
SMOOTH_ROUNDS = ((8, 5), (8, 5), (12, 6), (16, 8), (20, 8), (24, 10), (28, 10), (32, 12), (32, 12), (24, 24))
RELU_ROUNDS = ((8, 6), (8, 8), (12, 10), (12, 14), (10, 24))  # More steps gain ReLU little.
EARLY_ROUNDS = 2
RELU_SMOOTHINGS = (0.1, 0.03)
MIN_CALLS, MAX_CALLS = 2048, 16384
SMALL_NETWORK = 700  # Weights.
MAX_WORK = 2.5e12  # Multiplications.


@dataclass(frozen=True)
class Problem:
    job: Job
    dataset: Dataset
    encoding: Encoding

    @cached_property
    def objective(self) -> Objective:
        return make_objective(self.job, self.encoding, self.dataset.fit)

    @cached_property
    def clamped(self) -> Encoding:
        """It gives no output beyond those that the code was seen to give."""
        return self.encoding.clamped_to(self.dataset.output_ends)


@dataclass(frozen=True)
class Trial:
    design: Design
    attempt: int = 0
    start: Network | None = None


@dataclass(frozen=True)
class Fit:
    trial: Trial
    candidate: Candidate
    unrounded: Network
    cost: float
    load: float  # With the arithmetic that ships.
    float_load: float  # With no rounding to fp16.
    rounding_load: float  # Of that rounding alone.
    trimmed_load: float  # If the worst calls ran exactly.
    doubted_share: float = 0.0
    work: float = 0.0  # Roughly the multiplications that the fit took.


def priced(job: Job, dataset: Dataset, fit: Fit) -> Fit:
    """With its cost under a guard that has changed since it was made."""
    return replace(
        fit, cost=total_cost(job, dataset, fit.trial.design, fit.candidate.encoding, fit.doubted_share)
    )


def run_trial(problem: Problem, trial: Trial, cancelled: Event | None = None) -> Fit:
    with np.errstate(all="ignore"):  # A step that overflows has an infinite loss, and is turned down for it.
        return _Run(problem, trial).fit(cancelled or Event())


def _held_by_more_than_accuracy(fits: list[Fit]) -> bool:
    """Whether fits that would do in float keep failing: by their rounding, or on the confirming samples."""
    if len(fits) >= 2 and min(fit.rounding_load for fit in fits) > 1:
        return True
    return len(fits) >= 4 and fits[-1].load > max(1.5, 0.9 * fits[-4].load)


class _Run:
    def __init__(self, problem: Problem, trial: Trial) -> None:
        self._problem, self._trial, self._design = problem, trial, trial.design
        self._random = np.random.default_rng([problem.job.seed, trial.attempt, *str(trial.design).encode()])
        self._choose = problem.dataset.choose
        self._cover = problem.dataset.cover
        self._cover_features = problem.encoding.features_of(self._cover.rows.inputs) if self._cover else None
        self._choose_features = problem.encoding.features_of(self._choose.rows.inputs)
        self._weights = trial.design.weight_count(problem.encoding)
        self._work = 0.0
        self._balance: Array = np.ones((problem.encoding.column_count, 1), np.float32)
        self._rounds = RELU_ROUNDS if trial.design.activation == "relu" else SMOOTH_ROUNDS

    def fit(self, cancelled: Event) -> Fit:
        refiner = Refiner(self._trial.start or self._first_network(), self._design.precision, self._random)
        best, loads = refiner.network, [self._float_load(refiner.network)]
        fits = [self._finish(best)] if loads[0] <= 1 else []
        for index, (steps, calls_per_weight) in enumerate(self._rounds):
            if cancelled.is_set() or any(fit.load <= 1 for fit in fits) or self._is_hopeless(loads, fits):
                break
            fresh = self._trial.start is None
            if fresh and index == 0 and self._design.depth and self._design.activation == "relu":
                self._settle_corners(refiner)
            self._refine(refiner, steps, calls_per_weight, early=fresh and index < EARLY_ROUNDS)
            loads.append(self._float_load(refiner.network))
            if loads[-1] <= min(loads):
                best = refiner.network
            if loads[-1] <= 1:
                fits.append(self._finish(refiner.network))
                if fits[-1].rounding_load > fits[-1].float_load:
                    refiner.favour_rounding()
        return replace(min(fits or [self._finish(best)], key=lambda fit: fit.load), work=self._work)

    def _refine(self, refiner: Refiner, steps: int, calls_per_weight: int, early: bool) -> None:
        batch = self._batch(refiner.network, calls_per_weight, early)
        refiner.run(batch, steps)
        self._work += steps * len(batch) * self._weights * (min(self._weights, MAX_DENSE_WEIGHTS) + 300)

    def _settle_corners(self, refiner: Refiner) -> None:
        """Rounded corners can slide past samples, where sharp ones stick."""
        for smoothing in RELU_SMOOTHINGS:
            refiner.network = replace(refiner.network, smoothing=smoothing)
            self._refine(refiner, *self._rounds[0], early=True)
        refiner.network = replace(refiner.network, smoothing=0.0)

    def _first_network(self) -> Network:
        objective = self._problem.objective
        if self._design.depth == 0:
            return least_squares(objective)
        seed = int(self._random.integers(1 << 31))
        return perceptron(self._design, objective, has_bypass(self._problem.encoding), seed)

    def _is_hopeless(self, loads: list[float], fits: list[Fit]) -> bool:
        """Extends the fall of the load over the last two rounds as a power of the steps taken."""
        done = len(loads) - 1
        if self._design.depth == 0:
            return loads[-1] > (4 if done == 0 else 1.2)
        if self._work > MAX_WORK or _held_by_more_than_accuracy(fits):
            return True
        small = self._weights < SMALL_NETWORK and self._design.activation != "relu"
        # A smooth network often leaves a plateau late, and then falls faster than any trend foretold.
        if done < (3 if small and self._design.depth > 1 else 2) or (small and loads[-1] < 0.75 * loads[-2]):
            return False
        steps = np.cumsum([4, *(steps for steps, _ in self._rounds)])
        rate = math.log(min(loads[:-2]) / min(loads)) / math.log(steps[done] / steps[done - 2])
        fastest = 0.4 if self._design.activation == "relu" else 1.3
        return bool(min(loads) * (steps[done] / steps[-1]) ** min(max(rate, 0.15), fastest) > 1.05)

    def _batch(self, network: Network, calls_per_weight: int, early: bool = False) -> Objective:
        objective = self._problem.objective
        results = Pass(network, objective.features).results
        if self._problem.encoding.doubt:
            objective = teach_doubt(objective, results, self._problem.dataset.fit.typical)
        if len(results) > 1 and not early:
            self._balance = objective.balance(objective.residuals(results), self._balance)
            objective = replace(objective, weights=objective.weights * self._balance)
        residuals = objective.residuals(results)
        count = min(max(calls_per_weight * self._weights, MIN_CALLS), MAX_CALLS)
        return objective.tuned_to(residuals, early).draw(count, residuals, self._random)

    def _float_outputs(self, network: Network) -> Array:
        return self._problem.clamped.decode(Pass(network, self._choose_features).results)

    def _load(self, approximate: Array) -> float:
        return load(self._problem.job, self._choose, approximate)

    def _load_without_worst(self, approximate: Array, share: float) -> float:
        return self._load(with_perfect_doubt(self._problem.job, self._choose.rows, approximate, share))

    def _float_load(self, network: Network) -> float:
        outputs = self._float_outputs(network)
        if self._problem.encoding.doubt:
            return self._load_without_worst(outputs, 0.01)
        if self._cover is None or self._cover_features is None:
            return self._load(outputs)
        covering = self._problem.clamped.decode(Pass(network, self._cover_features).results)
        return max(self._load(outputs), cover_load(self._problem.job, self._cover, covering))

    def _finish(self, network: Network) -> Fit:
        problem, rows = self._problem, self._choose.rows
        candidate = Candidate(self._design, problem.clamped, self._as_shipped(network))
        outputs = candidate.outputs(rows)[0]
        rounding = np.where(rows.usable, outputs - self._float_outputs(network), 0)
        verdict = judge(problem.job, problem.dataset, candidate)
        return Fit(
            trial=self._trial,
            candidate=verdict.candidate,
            unrounded=network,
            cost=total_cost(
                problem.job, problem.dataset, self._design, problem.encoding, verdict.doubted_share
            ),
            load=verdict.load,
            doubted_share=verdict.doubted_share,
            float_load=self._float_load(network),
            rounding_load=self._load(rows.outputs + rounding),
            trimmed_load=self._load_without_worst(outputs, SHARES[-1]),
        )

    def _as_shipped(self, network: Network) -> Network:
        if self._design.depth == 0 and has_bypass(self._problem.encoding):  # Then nothing meets fp16.
            weights, biases = network.layers()[0]
            matrix = np.column_stack([np.zeros_like(weights), biases, weights])
            network = Network(network.activation, (matrix,), weights.shape[1])
            return network.with_vector(storable(network.vector()).astype(np.float32))
        return round_weights(network, self._design.precision, self._batch(network, 6), self._random)
