"""Levenberg-Marquardt steps, each followed by corrections that reuse its matrix."""

from collections.abc import Iterator

import numpy as np

from .curvature import Curvature, curvature_of
from .derivatives import Pass
from .network import Network
from .objective import Objective
from .values import Array

# The relative variance that a precision's roundings add to each product. Times the matrix's diagonal it is
# the loss that they add, so as a ridge it steers the fit away from large terms that cancel.
ROUNDING_VARIANCE = {"half": 3e-8, "mixed": 2e-8, "split": 1e-12}
MIN_DAMPING, MAX_DAMPING = 1e-12, 1e4


class Refiner:
    def __init__(self, network: Network, precision: str, random: np.random.Generator) -> None:
        self.network = network
        self._variance = ROUNDING_VARIANCE[precision]
        self._random = random
        self._damping = 1e-3
        rounded = network.with_vector(np.ones(network.size))
        rounded.matrices[-1][:, -1 - network.bypass :] = 0  # The last biases and the bypass stay float.
        self._rounded = rounded.vector()

    def favour_rounding(self) -> None:
        """Gives up more accuracy in float for less error from rounding."""
        self._variance = min(2 * self._variance, 10 * ROUNDING_VARIANCE["half"])

    def run(self, objective: Objective, steps: int) -> None:
        evaluated = Pass(self.network, objective.features)
        self._damping = min(self._damping, 1.0)
        for _ in range(steps):
            better = self._step(objective, evaluated)
            if better is None:
                return
            evaluated, self.network = better, better.network

    def _step(self, objective: Objective, start: Pass) -> Pass | None:
        residuals = objective.residuals(start.results)
        curvature = curvature_of(start, objective.stiffness(residuals), self._random)
        loss = objective.loss(residuals)
        ridge = (self._variance * curvature.diagonal + 1e-5 * loss) * self._rounded
        loss += float(ridge @ start.network.vector() ** 2)
        # Damping in proportion to the diagonal lets units with little say so far move freely.
        scales = curvature.diagonal + 1e-3 * curvature.diagonal.mean()
        while self._damping < MAX_DAMPING:
            path = _path(objective, start, curvature, ridge, self._damping * scales)
            if better := _best_on(path, loss):
                self._damping = max(self._damping / 2.5, MIN_DAMPING)
                return better
            self._damping *= 4
        return None


def _path(
    objective: Objective, start: Pass, curvature: Curvature, ridge: Array, damping: Array
) -> Iterator[tuple[float, Pass]]:
    """Solves again with each new residual and the old Jacobian, which bends the step along a valley."""
    solve = curvature.solver(ridge + damping)
    if solve is None:
        return
    origin = weights = start.network.vector()
    residuals = objective.residuals(start.results)
    for _ in range(curvature.solves_per_step):
        gradient = start.gradient(objective.pull(residuals)) + ridge * weights + damping * (weights - origin)
        weights = weights - solve(gradient)
        evaluated = Pass(start.network.with_vector(weights), objective.features)
        residuals = objective.residuals(evaluated.results)
        yield objective.loss(residuals) + float(ridge @ weights**2), evaluated


def _best_on(path: Iterator[tuple[float, Pass]], first_loss: float) -> Pass | None:
    """Follows the path while that pays. None if it never gets under the first loss."""
    best, least = None, np.inf
    for loss, evaluated in path:
        if not loss < least:
            break
        settled = least - loss < 0.1 * (first_loss - loss)
        best, least = evaluated, loss
        if settled:
            break
    return best if least < first_loss else None
