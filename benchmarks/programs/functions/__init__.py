"""Regions with no program round them, each with its inputs and a reference written apart from its source."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from programs.references import Array, american_put, black_scholes, cubic_root, joint_angles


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

    @property
    def source(self) -> Path:
        return Path(__file__).with_name(f"{self.name}.cu")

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
