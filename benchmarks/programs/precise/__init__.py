"""The functions of functions.cu, with SciPy's values for them."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
from scipy import optimize, special

from programs.references import Array

SOURCE = Path(__file__).resolve().parent / "functions.cu"


@dataclass(frozen=True)
class Function:
    ranges: tuple[tuple[float, float], ...]
    reference: Callable[..., Array]

    def draw(self, count: int, random: np.random.Generator) -> Array:
        """Evenly, but half of the calls of a positive range are even in its logarithm."""
        calls = np.array([random.uniform(low, high, count) for low, high in self.ranges])
        for row, (low, high) in zip(calls, self.ranges, strict=True):
            row[::2] = (
                np.exp(random.uniform(np.log(low), np.log(high), len(row[::2]))) if low > 0 else row[::2]
            )
        return calls


def _anomaly(mean: Array, eccentricity: Array) -> Array:
    return np.asarray(
        optimize.newton(
            lambda x: x - eccentricity * np.sin(x) - mean,
            np.full(len(mean), np.pi),
            lambda x: 1 - eccentricity * np.cos(x),
            tol=1e-13,
        )
    )


def _cluster_energy(*moves: Array) -> Array:
    corners = 0.6 * np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
    atoms = corners[..., None] + np.reshape(moves, (4, 3, -1))
    r = np.array([np.linalg.norm(p - q, axis=0) for p, q in combinations(atoms, 2)])
    return np.asarray((np.expm1(1.8 - 1.2 * r) ** 2 - 1 - 0.3 * special.erfc(0.4 * r) / r).sum(axis=0))


FUNCTIONS = {
    "besselJ0": Function(((0, 50),), special.j0),
    "digamma": Function(((0.01, 100),), special.psi),
    "exponentialIntegral": Function(((0.001, 30),), special.exp1),
    "lambertW": Function(((-0.35, 100),), lambda x: special.lambertw(x, tol=1e-15).real),
    "ellipticK": Function(((0, 0.999),), special.ellipk),
    "lowerGamma": Function(((1, 10), (0.1, 20)), special.gammainc),
    "eccentricAnomaly": Function(((0, np.pi), (0, 0.9)), _anomaly),
    "besselI": Function(((0, 4), (0.5, 20)), special.iv),
    "carlsonRF": Function(((0.1, 10),) * 3, special.elliprf),
    "incompleteBeta": Function(((1, 5), (1, 5), (0.05, 0.8)), special.betainc),
    "kummer": Function(((0.5, 3), (1, 4), (0, 8)), special.hyp1f1),
    "clusterEnergy": Function(((-0.2, 0.2),) * 12, _cluster_energy),
}
