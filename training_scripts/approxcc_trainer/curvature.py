"""The Gauss-Newton matrix of a loss, and solutions of linear systems with it."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import blas, lapack
from scipy.sparse.linalg import LinearOperator, cg

from .derivatives import Pass
from .values import Array

MAX_DENSE_WEIGHTS = 1700
CALLS_PER_BLOCK = 512  # A block of the Jacobian stays in the cache, and float32 sums stay short.
CONJUGATE_GRADIENT_STEPS = 32

Solver = Callable[[Array], Array]


def _mixed_probe(stiffness: Array, random: np.random.Generator) -> Array:
    """One pull on all outputs at once. The signs make the square of its Jacobian right on average."""
    return np.asarray(np.sqrt(stiffness) * random.choice(np.array([-1, 1], stiffness.dtype), stiffness.shape))


def _probes(stiffness: Array, random: np.random.Generator) -> list[Array]:
    """Pulls whose Jacobians' squares add up to the matrix."""
    if len(stiffness) > 2:
        return [_mixed_probe(stiffness, random)]
    return [np.sqrt(stiffness) * pick[:, None] for pick in np.eye(len(stiffness), dtype=stiffness.dtype)]


class DenseCurvature:
    """The whole matrix, for a small network."""

    solves_per_step = 4  # Once it is factored, a solve costs next to nothing.

    def __init__(self, evaluated: Pass, stiffness: Array, random: np.random.Generator) -> None:
        size, dtype = evaluated.network.size, evaluated.results.dtype
        add_square = blas.get_blas_funcs("syrk", dtype=dtype)
        total = np.zeros((size, size), dtype, order="F")
        for probe in _probes(stiffness, random):
            pulls = evaluated.backward(probe)
            for first in range(0, probe.shape[1], CALLS_PER_BLOCK):
                block = _jacobian(pulls, evaluated.inputs, slice(first, first + CALLS_PER_BLOCK), size)
                total = add_square(1.0, block.T, beta=1.0, c=total, trans=1, lower=1, overwrite_c=1)
        self.lower_triangle: Array = total
        self.diagonal: Array = total.diagonal().astype(np.float64)

    def solver(self, added_diagonal: Array) -> Solver | None:
        """None if rounding errors outweigh the added diagonal."""
        matrix = self.lower_triangle.astype(np.float64, order="F")
        np.fill_diagonal(matrix, self.diagonal + added_diagonal)
        factor, failed = lapack.dpotrf(matrix, lower=1, overwrite_a=1, clean=0)
        if failed:
            return None
        return lambda vector: blas.dtrsv(factor, blas.dtrsv(factor, vector, lower=1), lower=1, trans=1)


def _jacobian(pulls: list[Array], inputs: list[Array], calls: slice, size: int) -> Array:
    block = np.empty((size, pulls[0][:, calls].shape[1]), pulls[0].dtype)
    first = 0
    for pulled, values in zip(pulls, inputs, strict=True):
        rows = block[first : first + len(pulled) * len(values)]
        np.multiply(
            pulled[:, None, calls], values[None, :, calls], out=rows.reshape(len(pulled), len(values), -1)
        )
        first += len(rows)
    return block


class FactoredCurvature:
    """For a large network: conjugate gradients, preconditioned by one Kronecker product a layer."""

    solves_per_step = 1

    def __init__(self, evaluated: Pass, stiffness: Array, random: np.random.Generator) -> None:
        self._evaluated, self._stiffness = evaluated, stiffness
        pulls = evaluated.backward(_mixed_probe(stiffness, random))
        pairs = list(zip(pulls, evaluated.inputs, strict=True))
        self.diagonal: Array = np.concatenate([(pulled**2 @ values.T**2).ravel() for pulled, values in pairs])
        self._factors = [
            (
                np.linalg.eigh((pulled @ pulled.T).astype(float)),
                np.linalg.eigh((values @ values.T).astype(float)),
            )
            for pulled, values in pairs
        ]

    def solver(self, added_diagonal: Array) -> Solver | None:
        evaluated, shift = self._evaluated, float(np.median(added_diagonal))

        def multiply(vector: Array) -> Array:
            return np.asarray(
                evaluated.gradient(evaluated.tangent(vector) * self._stiffness) + added_diagonal * vector
            )

        def precondition(vector: Array) -> Array:
            parts = []
            for part, (units, inputs) in zip(evaluated.network.unflatten(vector), self._factors, strict=True):
                scales = (
                    np.abs(np.outer(units.eigenvalues, inputs.eigenvalues)) / self._stiffness.shape[1] + shift
                )
                turned = units.eigenvectors.T @ part @ inputs.eigenvectors / scales
                parts.append((units.eigenvectors @ turned @ inputs.eigenvectors.T).ravel())
            return np.concatenate(parts)

        shape = (len(added_diagonal),) * 2
        matrix, inverse = (LinearOperator(shape, each, dtype=np.float64) for each in (multiply, precondition))
        return lambda vector: cg(matrix, vector, M=inverse, maxiter=CONJUGATE_GRADIENT_STEPS)[0]


Curvature = DenseCurvature | FactoredCurvature


def curvature_of(evaluated: Pass, stiffness: Array, random: np.random.Generator) -> Curvature:
    small = evaluated.network.size <= MAX_DENSE_WEIGHTS
    return (DenseCurvature if small else FactoredCurvature)(evaluated, stiffness, random)
