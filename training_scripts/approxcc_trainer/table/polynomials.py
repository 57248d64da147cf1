"""Polynomials of a total degree, on places from -0.5 to 0.5."""

from functools import cache
from itertools import product

import numpy as np
from scipy.linalg import qr

from ..values import Array

RIDGE = 1e-14
REFINEMENTS = 2


@cache
def exponents(variables: int, degree: int) -> Array:
    """A row for each term, in the order of the table's coefficients."""
    terms = [each for each in product(range(degree + 1), repeat=variables) if sum(each) <= degree]
    return np.array(terms, int).reshape(len(terms), variables)


def horner(coefficients: Array, places: list[Array], degree: int) -> Array:
    """The terms lie along the first axis. In float, each step rounds once, as a fused multiply-add does."""
    if not places or degree == 0:
        return np.asarray(coefficients[0])
    without = len(exponents(len(places) - 1, degree))
    higher = horner(coefficients[without:], places, degree - 1)
    return np.asarray(
        (places[0].astype(np.float64) * higher + horner(coefficients, places[1:], degree)).astype(
            coefficients.dtype
        )
    )


def _products(factors: list[Array], powers: Array, shape: tuple[int, ...]) -> Array:
    result = np.ones((*shape, len(powers)))
    for factor, column in zip(factors, powers.T, strict=True):
        result *= factor[..., column]
    return result


def _chebyshev(places: list[Array], powers: Array) -> Array:
    factors = [
        np.polynomial.chebyshev.chebvander(2 * each.astype(np.float64), powers.max()) for each in places
    ]
    return _products(factors, powers, places[0].shape)


@cache
def nodes(variables: int, degree: int) -> Array:
    """Shares of a cell, a row for each variable: its corners, and points that pin down a higher degree."""
    if variables == 0:
        return np.zeros((0, 1))
    higher = degree + (4 if variables == 1 else 2)
    line = (1 - np.cos(np.linspace(0, np.pi, higher + 1))) / 2
    grid = np.array(list(product(line, repeat=variables))).T
    basis = _chebyshev(list(grid - 0.5), exponents(variables, higher))
    chosen = qr(basis.T, mode="r", pivoting=True)[1][: basis.shape[1]]
    return grid[:, np.union1d(chosen, np.flatnonzero(np.isin(grid, (0, 1)).all(axis=0)))]


def least_squares(places: list[Array], degree: int, targets: Array, weights: Array) -> Array:
    """Coefficients by cell and term, from arrays by cell and point."""
    powers = exponents(len(places), degree)
    factors = [np.polynomial.polynomial.polyvander(2 * each.astype(np.float64), degree) for each in places]
    weighted = _products(factors, powers, targets.shape) * weights[..., None]
    normal = weighted.swapaxes(1, 2) @ weighted
    inverse = np.linalg.inv(normal + RIDGE * (1 + normal[:, :1, :1]) * np.eye(len(powers)))
    solution = np.zeros((len(targets), len(powers), 1))
    for _ in range(1 + REFINEMENTS):  # The normal equations lose digits, which each round wins back.
        solution += inverse @ (
            weighted.swapaxes(1, 2) @ ((targets * weights)[..., None] - weighted @ solution)
        )
    return np.asarray(solution[..., 0] * 2.0 ** powers.sum(axis=1))


def blame(places: list[Array], degree: int, residuals: Array) -> Array:
    """By cell and variable: how much of the residual finer cells along that variable would take away."""
    powers = exponents(len(places), degree + 1)
    powers = powers[powers.sum(axis=1) > degree]
    basis = _chebyshev(places, powers)
    sizes = np.abs(np.einsum("cpt,cp->ct", basis, residuals)) / (
        np.einsum("cpt,cpt->ct", basis, basis) + 1e-9
    )
    return np.asarray(sizes @ powers)
