"""Which designs to try next, given how the earlier ones did."""

import math

from .candidate import total_cost
from .cost import HIDDEN_DESIGNS, Design, network_cost
from .doubt import SHARES
from .encoding import Encoding
from .network import PRECISIONS
from .trial import SMALL_NETWORK, Fit, Problem, Trial

WAVE = 4  # Trials planned together. It is fixed, so that the count of workers changes no result.
NEAR_MISS = 1.3
ATTEMPTS = 3
MIXED_GAIN = 1.5  # By how much float sums cut the error of rounding, at best.
MERIT = {"relu": 1.0, "square": 1.2, "cubic": 1.5, "tanh": 4.0}  # Accuracy for the same shape, at best.
MAINSTAYS = ((2, 16, "tanh"), (2, 32, "tanh"), (3, 32, "tanh"))  # Tried whatever the trend says.
LARGE_WEIGHTS = 2000  # In hidden layers. Such a fit is slow, and waits for another to come
LARGE_IN_REACH = 10  # within this load.


def next_wave(problem: Problem, history: list[Fit], spent: float) -> list[Trial]:
    """The cheapest trials that might meet the budget, and that would be clearly cheaper than any that has.

    `spent` is the share of the search's work that is used up. As it grows, the plan takes longer strides.
    """
    encoding = problem.encoding
    trials = [
        trial
        for design in sorted(HIDDEN_DESIGNS, key=lambda design: _rank(design, encoding))
        if network_cost(design, encoding) <= problem.job.max_cost
        and all(_improves_on(design, fit, problem) for fit in history if fit.load <= 1)
        for trial in _trials_of(design, encoding, history, spent)
    ]
    wave: list[Trial] = []
    for trial in trials:  # One new shape of each activation: its result says which to try after it.
        rivals = [each for each in wave if each.design.activation == trial.design.activation]
        close = _rank(trial.design, encoding) <= 1.25 * _rank(trials[0].design, encoding)
        if close and all(rival.design == trial.design for rival in rivals):
            wave.append(trial)
    return wave[:WAVE]


def _rank(design: Design, encoding: Encoding) -> float:
    """Of two designs that cost about the same, the one that is quicker to fit goes first."""
    return float(network_cost(design, encoding) * design.weight_count(encoding) ** 0.4)


def _improves_on(design: Design, accepted: Fit, problem: Problem) -> bool:
    """More weights take more registers from the user's kernel, so they must save more."""
    encoding = problem.encoding
    larger = design.weight_count(encoding) > accepted.trial.design.weight_count(encoding)
    least = total_cost(problem.job, problem.dataset, design, encoding, SHARES[0] * encoding.doubt)
    quick = design.weight_count(encoding) < SMALL_NETWORK or not larger
    return quick and least < (0.8 if larger else 0.92) * accepted.cost


def _needs_split(history: list[Fit]) -> bool:
    """Whether rounding to fp16 has broken the budget by itself, again and again."""
    rounding = [fit.rounding_load for fit in history if fit.trial.design.precision != "split"]
    held_back = any(fit.float_load < 2 * fit.rounding_load for fit in history)
    return len(rounding) >= 2 and min(rounding) > 1.5 and held_back


def _trials_of(design: Design, encoding: Encoding, history: list[Fit], spent: float) -> list[Trial]:
    if same := [fit for fit in history if fit.trial.design == design]:
        tried = max(fit.trial.attempt for fit in same) + 1
        near_miss = min(fit.load for fit in same) < 1 + (NEAR_MISS - 1) * (1 - spent)
        quick = design.depth * design.width <= 32
        return [Trial(design, attempt) for attempt in range(tried, ATTEMPTS) if near_miss and quick]
    if others := [fit for fit in history if fit.trial.design.form == design.form]:
        return _with_finer_precision(design, others)
    large = (design.depth - 1) * design.width**2 > LARGE_WEIGHTS
    if large and all(fit.float_load > LARGE_IN_REACH for fit in history):
        return []
    promising = design.form in MAINSTAYS or _expected_load(design, encoding, history, spent) <= 1
    suitable = design.precision == "split" if _needs_split(history) else design.is_coarsest
    return [Trial(design)] if promising and suitable else []


def _with_finer_precision(design: Design, fits: list[Fit]) -> list[Trial]:
    """Carries on from a fit of the same form that rounding held back."""
    best = min(fits, key=lambda fit: fit.float_load)
    finest = max(PRECISIONS.index(fit.trial.design.precision) for fit in fits)
    held_back = best.rounding_load > 0.5 and best.float_load < 1 + best.rounding_load
    enough = design.precision == "split" or best.rounding_load < MIXED_GAIN
    finer = PRECISIONS.index(design.precision) > finest
    return [Trial(design, start=best.unrounded)] if finer and held_back and enough else []


def _expected_load(design: Design, encoding: Encoding, history: list[Fit], spent: float) -> float:
    """A hopeful guess, from the largest network that has been tried with each activation."""
    weights, guesses = design.weight_count(encoding), [0.0]
    for activation, merit in MERIT.items():
        fits = [fit for fit in history if fit.trial.design.activation == activation]
        if activation != design.activation:
            fits = [fit for fit in fits if fit.trial.design.is_telling]
        if not fits:
            continue
        known = max((fit.trial.design for fit in fits), key=lambda each: each.weight_count(encoding))
        exponent = (0.8 if design.activation == "relu" else 1.5) * (1 - spent / 2)
        gain = (weights / known.weight_count(encoding)) ** exponent * MERIT[design.activation] / merit
        gain *= 2.5 if design.depth > known.depth == 1 and activation != "relu" else 1
        if activation == design.activation and gain < 1.3 + 2 * spent:
            return math.inf
        guesses.append(min(fit.float_load for fit in fits) / gain)
    return max(guesses)
