"""Rounds weights to fp16 one at a time, while those still free make up for each rounding."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from .curvature import DenseCurvature, curvature_of
from .derivatives import Pass
from .network import Network
from .objective import Objective
from .values import LARGEST_HALF, Array, to_half

RELATIVE_DAMPING = 1e-4  # Keeps the amends so small that the network is still linear in them.


def round_weights(
    network: Network, precision: str, objective: Objective, random: np.random.Generator
) -> Network:
    """The network with every number as the GPU holds it."""
    weights = storable(network.vector())
    in_half = _held_in_half(network, precision)
    if in_half.any():
        evaluated = Pass(network, objective.features)
        curvature = curvature_of(
            evaluated, objective.stiffness(objective.residuals(evaluated.results)), random
        )
        if isinstance(curvature, DenseCurvature) and 0 < curvature.diagonal.sum() < np.inf:
            weights = storable(_round_in_turn(weights, in_half, curvature))
    return network.with_vector(
        np.where(in_half, to_half(weights), weights.astype(np.float32)).astype(np.float64)
    )


def storable(weights: Array) -> Array:
    return np.clip(weights, -LARGEST_HALF, LARGEST_HALF)


def _held_in_half(network: Network, precision: str) -> Array:
    marks = network.with_vector(np.zeros(network.size))
    for index, (weights, biases) in enumerate(marks.layers(), start=1):
        weights[:] = precision != "split"
        biases[:] = precision == "half" and index < len(network.matrices)
    return marks.vector() > 0


def _round_in_turn(weights: Array, in_half: Array, curvature: DenseCurvature) -> Array:
    # The coarsest roundings come first, when most weights are still free. The loop runs from the end.
    order = np.argsort(np.where(in_half, weights**2 * curvature.diagonal, -1), kind="stable")
    matrix = curvature.lower_triangle.astype(np.float64)
    matrix += np.tril(matrix, -1).T + np.diag(
        RELATIVE_DAMPING * (curvature.diagonal + 1e-3 * curvature.diagonal.mean())
    )
    try:
        upper = cholesky(matrix[np.ix_(order, order)])
    except np.linalg.LinAlgError:
        return weights
    start, moves = weights[order], np.zeros(len(order))
    free = int(np.count_nonzero(~in_half))
    for index in range(len(order) - 1, free - 1, -1):
        ideal = start[index] - upper[index, index + 1 :] @ moves[index + 1 :] / upper[index, index]
        moves[index] = float(np.float16(min(max(ideal, -LARGEST_HALF), LARGEST_HALF))) - start[index]
    moves[:free] = -solve_triangular(upper[:free, :free], upper[:free, free:] @ moves[free:])
    return np.asarray((start + moves)[np.argsort(order)])
