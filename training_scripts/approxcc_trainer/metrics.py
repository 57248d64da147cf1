"""The error metrics, and how far a sample's figure can be trusted."""

import math
from dataclasses import dataclass

import numpy as np

from .values import Array, is_written

STANDARD_ERRORS = 3.0
TAIL_CALLS = 32
UNSEEN_CALLS = 3.0  # What none of n samples shows may still happen to 3 calls in n.
FRESH_CALLS = 1e6  # A figure is to hold on so many calls,
RAREST_CALL = 2e7  # even if the worst of so many is among them.
EACH_LEVEL = 0.999  # Under `each`, so many calls are within the budget,
EACH_WORST = 3.0  # and none is over so many times the budget.
AVERAGE_MARGIN, MAXIMUM_MARGIN = 0.9, 0.7


@dataclass(frozen=True)
class Metric:
    relative: bool  # Each call's error is divided by its own exact value.
    power: float  # The exponent of the loss that fits it.
    worst: float = math.inf  # No call's error may be over so many times the budget.

    @property
    def worst_case(self) -> bool:
        return self.worst < math.inf

    @property
    def margin(self) -> float:
        """The share of the budget that a model may use."""
        return MAXIMUM_MARGIN if self.worst == 1 else AVERAGE_MARGIN


METRICS = {
    "each": Metric(relative=True, power=4, worst=EACH_WORST),
    "l2": Metric(relative=False, power=2),
    "l1": Metric(relative=False, power=1),
    "mean_rel": Metric(relative=True, power=1),
    "p99_rel": Metric(relative=True, power=3),
    "max_rel": Metric(relative=True, power=6, worst=1),
    "max_abs": Metric(relative=False, power=6, worst=1),
    "mismatch": Metric(relative=False, power=2),
}


@dataclass(frozen=True)
class Signs:
    """What is known of an output's errors beyond the calls that a metric is taken over."""

    anywhere: float = 0.0  # The largest error elsewhere, if only on the domain's boundary.
    inside: float = 0.0  # The same, far enough from the boundary for fresh calls to meet it.
    jump: float = 0.0  # A step that the output takes.


NO_SIGNS = Signs()


def call_errors(
    metric: str, exact: Array, approximate: Array, floor: float, step: tuple[float, float] = (0.0, 0.0)
) -> Array:
    """Each call's error. A call whose two results differ, and are not both finite, has an infinite one."""
    with np.errstate(all="ignore"):
        errors = np.abs(approximate - exact)
        rounding = np.maximum(step[0] * np.abs(exact), step[1]) if metric == "each" else 0.0
        is_rounding = (errors <= rounding) & np.isfinite(errors)
        errors -= rounding
        if METRICS[metric].relative:
            errors /= np.maximum(np.abs(exact), floor)
    same = (
        is_rounding | (approximate == exact) | (np.isnan(approximate) & np.isnan(exact)) | ~is_written(exact)
    )
    return np.where(same, 0.0, np.where(np.isnan(errors), np.inf, errors))


def tail(errors: Array, typical: Array) -> tuple[float, float]:
    """What `each` is made of: a quantile of the typical calls' errors, and the worst of all."""
    return _quantile(errors[typical], EACH_LEVEL) if typical.any() else 0.0, float(errors.max(initial=0))


def each_bound(errors: Array, typical: Array, groups: Array) -> float:
    """What `each` may well be on fresh calls. Its maximum gets the margin of a maximum."""
    count = int(np.count_nonzero(np.bincount(groups[typical]))) or 1
    level = EACH_LEVEL + STANDARD_ERRORS * math.sqrt(EACH_LEVEL * (1 - EACH_LEVEL) / count)
    usual, chance = errors[typical] if typical.any() else np.zeros(1), 1 + 8 / math.sqrt(count)
    quantile = _quantile(usual, level) if level < 1 else float(usual.max()) * chance
    return max(quantile, float(errors.max(initial=0)) * chance / EACH_WORST * AVERAGE_MARGIN / MAXIMUM_MARGIN)


def measure(metric: str, exact: Array, approximate: Array, floor: float) -> float:
    if np.any(np.isfinite(exact) & ~np.isfinite(approximate)):
        return math.inf
    errors = call_errors(metric, exact, approximate, floor)
    if metric == "each":
        quantile, worst = tail(errors, np.ones(len(errors), bool))
        return max(quantile, worst / EACH_WORST)
    if METRICS[metric].worst_case:
        return float(errors.max())
    if metric == "p99_rel":
        return _quantile(errors, 0.99)
    if metric == "mismatch":
        return _largest_miss_share(exact, errors > 0, np.arange(len(exact)), 0)
    parts, wholes, root = _ratio_terms(metric, exact, errors)
    return float(_ratio(parts, wholes) ** root)


def upper_bound(
    metric: str, exact: Array, approximate: Array, floor: float, groups: Array, signs: Signs = NO_SIGNS
) -> float:
    """What the metric may well be on fresh calls. Rows of one group are repeats, and count as one."""
    value = measure(metric, exact, approximate, floor)
    if not math.isfinite(value):
        return math.inf
    errors = call_errors(metric, exact, approximate, floor)
    count = np.count_nonzero(np.bincount(groups))
    if METRICS[metric].worst_case:
        return value * (1 + 8 / math.sqrt(count))
    if metric == "p99_rel":
        level = 0.99 + STANDARD_ERRORS * math.sqrt(0.99 * 0.01 / count)
        return _quantile(errors, level) if level < 1 else float(errors.max()) * (1 + 8 / math.sqrt(count))
    if metric == "mismatch":
        # A rare value is as useless when it is given far too often as when it is missed.
        shares = (
            _largest_miss_share(each, errors > 0, groups, STANDARD_ERRORS) for each in (exact, approximate)
        )
        return max(shares) + 1 / count
    parts, wholes, root = _ratio_terms(metric, exact, errors)
    ratio = _ratio(parts, wholes)
    influence = np.bincount(groups, parts - ratio * wholes)
    spread = float(np.linalg.norm(influence) / wholes.sum()) if ratio else 0.0
    rare = _rarest_error(errors[np.unique(groups, return_index=True)[1]])
    unit = np.abs(exact[np.isfinite(exact)]).max(initial=0) or 1.0
    if metric == "mean_rel":
        surprise, misplaced = max(rare, min(signs.anywhere, 1.0)), min(signs.jump / unit, 1.0)
    else:  # An error is taken to be no larger than the outputs' span, unless one inside the domain was.
        largest = max(min(max(rare, signs.anywhere) / unit, 2.0), min(signs.inside / unit, 1e100))
        surprise, misplaced = (
            size ** (1 / root) / (wholes.mean() or 1.0) for size in (largest, min(signs.jump / unit, 2.0))
        )
    unseen = surprise / FRESH_CALLS + misplaced * UNSEEN_CALLS / count
    return float((ratio + STANDARD_ERRORS * spread + unseen) ** root * (1 + 16 / count))


def _largest_miss_share(values: Array, missed: Array, groups: Array, standard_errors: float) -> float:
    """Of the calls with each one value, the share that was missed, and so many standard errors."""
    _, classes, counts = np.unique(values, return_inverse=True, return_counts=True)
    shares = np.bincount(classes, missed) / counts
    influence = np.bincount(groups, missed - shares[classes])
    class_of_group = np.zeros(len(influence), int)
    class_of_group[groups] = classes
    spreads = np.sqrt(np.bincount(class_of_group, influence**2, len(counts))) / counts
    return float((shares + standard_errors * spreads).max())


def _rarest_error(errors: Array) -> float:
    """Extends the largest errors as a power law (Hill's estimate), to calls rarer than any sampled."""
    count = min(TAIL_CALLS, len(errors) // 8)
    base, *top = np.sort(errors)[-count - 1 :]
    if count < TAIL_CALLS or base == 0:
        return float(errors.max())
    exponent = min(float(np.mean(np.log(top) - np.log(base))), 1.0)
    return float(max(base * (count * RAREST_CALL / len(errors)) ** exponent, top[-1]))


def _quantile(errors: Array, level: float) -> float:
    return float(np.quantile(errors, level, method="inverted_cdf"))


def _ratio_terms(metric: str, exact: Array, errors: Array) -> tuple[Array, Array, float]:
    """Writes an averaging metric as (sum of parts / sum of wholes) ** root."""
    if metric == "mean_rel":
        return errors, np.ones(len(errors)), 1.0
    sizes = np.where(np.isfinite(exact), np.abs(exact), 0.0)
    unit, power = sizes.max() or 1.0, METRICS[metric].power  # The unit keeps squares of 1e±200 finite.
    with np.errstate(over="ignore"):
        return (errors / unit) ** power, (sizes / unit) ** power, 1 / power


def _ratio(parts: Array, wholes: Array) -> float:
    part, whole = float(parts.sum()), float(wholes.sum())
    if part == 0:
        return 0.0
    return part / whole if whole else math.inf


def format_error(metric: str, value: float) -> str:
    if not math.isfinite(value):
        return "unbounded"
    return f"{value:.3g}" if metric == "max_abs" else f"{float(f'{100 * value:.3g}'):g}%"
