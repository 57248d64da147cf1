"""A network's outputs and their derivatives by its weights, in plain floating point."""

import numpy as np

from .network import ACTIVATIONS, Network, smooth_relu
from .values import Array


class Pass:
    """One evaluation on many calls, one to a column. It keeps what the derivatives need."""

    def __init__(self, network: Network, features: Array) -> None:
        self.network = network
        self._activation = (
            smooth_relu(network.smoothing) if network.smoothing else ACTIVATIONS[network.activation]
        )
        self._matrices = [matrix.astype(features.dtype) for matrix in network.matrices]
        ones = np.ones((1, features.shape[1]), features.dtype)
        self.inputs: list[Array] = []  # Of each layer, in the order of its matrix's columns.
        self._sums: list[Array] = []
        self._known_slopes: list[Array] = []
        values = features
        for matrix in self._matrices[:-1]:
            self.inputs.append(np.concatenate([values, ones]))
            self._sums.append(matrix @ self.inputs[-1])
            values = self._activation.apply(self._sums[-1])
        self.inputs.append(np.concatenate([values, ones, features[: network.bypass]]))
        self.results: Array = self._matrices[-1] @ self.inputs[-1]

    def _slopes(self) -> list[Array]:
        if not self._known_slopes:
            pairs = zip(self._sums, self.inputs[1:], strict=True)
            self._known_slopes = [self._activation.slope(sums, values[: len(sums)]) for sums, values in pairs]
        return self._known_slopes

    def backward(self, pull: Array) -> list[Array]:
        """The derivatives of sum(pull * results) by each layer's sums."""
        pulls = [pull]
        for matrix, slope in zip(self._matrices[:0:-1], self._slopes()[::-1], strict=True):
            weights = matrix[:, : len(slope)].T
            pulled = weights * pulls[0] if len(matrix) == 1 else weights @ pulls[0]
            pulled *= slope
            pulls.insert(0, pulled)
        return pulls

    def gradient(self, pull: Array) -> Array:
        """The derivative of sum(pull * results) by the weights."""
        pairs = zip(self.backward(pull), self.inputs, strict=True)
        return np.concatenate([(pulled @ values.T).ravel() for pulled, values in pairs], dtype=np.float64)

    def tangent(self, direction: Array) -> Array:
        """How the results change as the weights move in a direction."""
        changes = self.network.unflatten(direction.astype(self.results.dtype))
        moved: Array = changes[0] @ self.inputs[0]
        for layer, slope in enumerate(self._slopes(), start=1):
            moved = (
                self._matrices[layer][:, : len(slope)] @ (moved * slope) + changes[layer] @ self.inputs[layer]
            )
        return moved
