"""Which designs to try next, given how the earlier ones did."""

from dataclasses import replace

from .cost import HIDDEN_DESIGNS, Design, network_cost
from .encoding import Encoding
from .network import PRECISIONS
from .trial import Fit, Trial

WAVE = 4  # Trials planned together. It is fixed, so that the count of workers changes no result.
NEAR_MISS = 1.35
ATTEMPTS = 3
ALWAYS_TRIED = (Design(2, 16, "cubic", "half"), Design(3, 32, "cubic", "half"))


def next_wave(encoding: Encoding, history: list[Fit], spent: float) -> list[Trial]:
    """The cheapest trials that might meet the budget, and that would be cheaper than any that has.

    `spent` is the share of the search's work that is used up. As it grows, the plan takes longer strides.
    """
    ceiling = min(
        (network_cost(fit.trial.design, encoding) for fit in history if fit.load <= 1), default=float("inf")
    )
    precisions = _useful_precisions(history)
    trials = [
        trial
        for design in sorted(HIDDEN_DESIGNS, key=lambda design: network_cost(design, encoding))
        if design.precision in precisions and network_cost(design, encoding) < ceiling
        if (trial := _trial_of(design, encoding, history, spent))
    ]
    wave: list[Trial] = []
    for trial in trials:  # One new shape of each activation: its result says which to try after it.
        rivals = [
            each for each in wave if each.design.activation == trial.design.activation and not each.attempt
        ]
        if trial.attempt or not rivals:
            wave.append(trial)
    return [trial for trial in wave if _is_close(trial, wave[0], encoding)][:WAVE]


def _is_close(trial: Trial, first: Trial, encoding: Encoding) -> bool:
    return network_cost(trial.design, encoding) <= 1.25 * network_cost(first.design, encoding)


def _useful_precisions(history: list[Fit]) -> list[str]:
    """A precision is left when rounding alone breaks the budget, and the next joins when rounding matters."""
    useful = []
    for precision in PRECISIONS:
        fits = [fit for fit in history if fit.trial.design.precision == precision]
        if len(fits) < 2 or min(fit.rounding_load for fit in fits) < 0.95 or precision == PRECISIONS[-1]:
            useful.append(precision)
        if not fits or min(fits, key=lambda fit: fit.float_load).rounding_load < 0.6:
            break
    return useful


def _trial_of(design: Design, encoding: Encoding, history: list[Fit], spent: float) -> Trial | None:
    same = [fit for fit in history if fit.trial.design == design]
    if same:
        close = min(fit.load for fit in same) < 1 + (NEAR_MISS - 1) * (1 - spent)
        return Trial(design, len(same)) if close and len(same) < ATTEMPTS else None
    coarser = [fit for fit in history if replace(fit.trial.design, precision=design.precision) == design]
    if coarser:
        best = min(coarser, key=lambda fit: fit.float_load)
        held_back = best.float_load < 1 + 2 * best.rounding_load and best.rounding_load > 0.5
        return (
            Trial(design, start=best.candidate.network)
            if held_back and best.candidate.doubt_threshold is None
            else None
        )
    expected = _expected_load(design, encoding, history, spent)
    return Trial(design) if expected <= 1 or replace(design, precision="half") in ALWAYS_TRIED else None


def _expected_load(design: Design, encoding: Encoding, history: list[Fit], spent: float) -> float:
    """A hopeful guess, from the largest network of the same kind that has been tried."""
    smooth = design.activation != "relu"
    kin = [fit for fit in history if (fit.trial.design.activation != "relu") == smooth]
    if not kin:
        return 0.0
    weights = design.weight_count(encoding)
    nearest = max(kin, key=lambda fit: (fit.trial.design.weight_count(encoding), -fit.float_load))
    known = nearest.trial.design
    gain = (weights / known.weight_count(encoding)) ** ((1.6 if smooth else 1.0) * (1 - spent / 2))
    if design.depth > known.depth == 1:
        gain *= 2
    if design.activation != known.activation:
        gain *= 1.5
    return min(fit.float_load for fit in kin) / gain if gain > 1.2 else float("inf")
