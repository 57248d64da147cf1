"""The metrics, and the references in fp64 that the suite and functions/ share."""

from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.typing as npt
from scipy.special import ndtr

Array = npt.NDArray[Any]


def american_put(spot: Array, years: Array, rate: Array, vol: Array) -> list[Array]:
    steps, prices = 128, []
    for first in range(0, len(spot), 512):  # A block's trees fit in the cache.
        s, t, r, v = (column[first : first + 512] for column in (spot, years, rate, vol))
        jump, growth = v * np.sqrt(t / steps), np.exp(r * t / steps)
        rise = (growth - np.exp(-jump)) / (2 * np.sinh(jump))
        payoff = 1 - s * np.exp(np.arange(-steps, steps + 1)[:, None] * jump)
        value = np.maximum(payoff[::2], 0)
        for back in range(1, steps + 1):
            held = rise / growth * value[1:] + (1 - rise) / growth * value[:-1]
            value = np.maximum(held, payoff[back : 2 * steps + 1 - back : 2])
        prices.append(value[0])
    return [np.concatenate(prices)]


def black_scholes(spot: Array, strike: Array, years: Array) -> list[Array]:
    present, deviation = strike * np.exp(-0.02 * years), 0.3 * np.sqrt(years)
    upper = np.log(spot / present) / deviation + deviation / 2
    call = spot * ndtr(upper) - present * ndtr(upper - deviation)
    return [call, present * ndtr(deviation - upper) - spot * ndtr(-upper)]


def cubic_root(a: Array, b: Array, c: Array, d: Array, start: Array) -> list[Array]:
    x = start
    for _ in range(20):
        x = x - (a * x**3 + b * x**2 + c * x + d) / (3 * a * x**2 + 2 * b * x + c)
    return [x]


def joint_angles(x: Array, y: Array) -> list[Array]:
    """Two equal links make an isosceles triangle."""
    half_bend = np.arccos(np.minimum(np.hypot(x, y), 1))
    return [np.arctan2(y, x) - half_bend, 2 * half_bend]


def each_error(exact: Array, approximate: Array, floor: float | None = None) -> float:
    """The least budget that one output meets, with that floor or its default, and no rounding forgiven."""
    sizes, difference = np.abs(exact), np.abs(approximate - exact)
    if floor is None:
        floor = np.median(sizes[sizes > 0]) if exact.min() <= 0 <= exact.max() and sizes.any() else 0
    with np.errstate(divide="ignore", invalid="ignore"):
        relative = np.where(difference == 0, 0, difference / np.maximum(sizes, floor))
    return float(np.maximum(np.quantile(relative, 0.999, method="inverted_cdf"), relative.max() / 3))


def error(metric: str, exact: Array, approximate: Array) -> float:
    difference = np.abs(approximate - exact)
    definitions: dict[str, Callable[[], Any]] = {
        "each": lambda: max(
            map(each_error, exact.reshape(len(exact), -1).T, approximate.reshape(len(exact), -1).T)
        ),
        "l2": lambda: np.linalg.norm(difference) / np.linalg.norm(exact),
        "l1": lambda: difference.sum() / np.abs(exact).sum(),
        "mean_rel": lambda: np.mean(difference / np.abs(exact)),
        "p99_rel": lambda: np.percentile(difference / np.abs(exact), 99),
        "max_rel": lambda: np.max(difference / np.abs(exact)),
        "max_abs": difference.max,
        "mismatch": lambda: np.mean(approximate != exact),
    }
    return float(definitions[metric]())
