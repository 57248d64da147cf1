"""The benchmark's functions in NumPy and fp64, written apart from their CUDA sources, and their inputs."""

from collections.abc import Callable
from dataclasses import dataclass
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


def hand_positions(count: int, random: np.random.Generator) -> Array:
    shoulder, elbow = random.uniform(0, np.pi / 2, (2, count))
    hand = (np.exp(1j * shoulder) + np.exp(1j * (shoulder + elbow))) / 2
    return np.array([hand.real, hand.imag])


def radiance(microns: Array, kelvin: Array) -> list[Array]:
    """W / (m² sr µm)."""
    planck, light, boltzmann, metres = 6.62607015e-34, 299792458.0, 1.380649e-23, microns * 1e-6
    return [2e-6 * planck * light**2 / metres**5 / np.expm1(planck * light / (metres * boltzmann * kelvin))]


@dataclass(frozen=True)
class Function:
    name: str  # Of its region and its source file.
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    exact: Callable[..., list[Array]]
    ranges: tuple[tuple[float, float], ...] = ()
    log: bool = False
    profile: Callable[[int, np.random.Generator], Array] | None = None  # In place of ranges.

    def draw(self, count: int, random: np.random.Generator) -> Array:
        """Random inputs, one call to a column, each a float."""
        if self.profile:
            inputs = self.profile(count, random)
        else:
            low, high = (np.log(self.ranges) if self.log else np.array(self.ranges)).T[:, :, None]
            inputs = random.uniform(low, high, (len(self.inputs), count))
        return (np.exp(inputs) if self.log else inputs).astype(np.float32).astype(np.float64)


PUT = Function(
    "put",
    ("spot", "years", "rate", "vol"),
    ("return",),
    american_put,
    ((0.7, 1.3), (0.1, 2), (0.01, 0.08), (0.1, 0.6)),
)
BLACK_SCHOLES = Function(
    "black_scholes",
    ("spot", "strike", "years"),
    ("call", "put"),
    black_scholes,
    ((5, 30), (1, 100), (0.25, 10)),
)
CUBIC_ROOT = Function(
    "cubic_root",
    ("a", "b", "c", "d", "start"),
    ("return",),
    cubic_root,
    ((0, 20),) * 3 + ((-600, -200), (0, 10)),
)
KINEMATICS = Function("kinematics", ("x", "y"), ("shoulder", "elbow"), joint_angles, profile=hand_positions)
PLANCK = Function("planck", ("microns", "kelvin"), ("return",), radiance, ((1, 30), (1000, 6000)), log=True)


def error(metric: str, exact: Array, approximate: Array) -> float:
    difference = np.abs(approximate - exact)
    definitions: dict[str, Callable[[], Any]] = {
        "l2": lambda: np.linalg.norm(difference) / np.linalg.norm(exact),
        "l1": lambda: difference.sum() / np.abs(exact).sum(),
        "mean_rel": lambda: np.mean(difference / np.abs(exact)),
        "p99_rel": lambda: np.percentile(difference / np.abs(exact), 99),
        "max_rel": lambda: np.max(difference / np.abs(exact)),
        "max_abs": difference.max,
        "mismatch": lambda: np.mean(approximate != exact),
    }
    return float(definitions[metric]())
