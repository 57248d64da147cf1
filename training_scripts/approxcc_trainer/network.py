"""A network's weights, and its arithmetic on the GPU."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from .values import Array, to_half

FEATURES_PER_STEP = 4
ACTIVATIONS_PER_STEP = 16
PRECISIONS = ("half", "mixed", "split")


@dataclass(frozen=True)
class Activation:
    apply: Callable[[Array], Array]
    slope: Callable[[Array, Array], Array]  # Of the sum and the activation.


def _cubic(sums: Array) -> Array:
    clamped = np.clip(sums, -1, 1)
    return np.asarray(clamped * (1.5 - 0.5 * clamped * clamped))


def _cubic_in_half(sums: Array) -> Array:
    clamped = np.clip(sums, -1, 1)
    return to_half(clamped * to_half(1.5 - 0.5 * clamped * clamped))


def _relu(sums: Array) -> Array:
    return np.asarray(np.maximum(sums, 0))


def _square(sums: Array) -> Array:
    return np.asarray(np.square(_relu(sums)))


ACTIVATIONS = {
    "relu": Activation(_relu, lambda sums, _: (sums > 0).astype(sums.dtype)),
    "square": Activation(_square, lambda sums, _: 2 * _relu(sums)),
    "cubic": Activation(_cubic, lambda sums, _: _relu(1.5 - 1.5 * sums * sums)),
    "tanh": Activation(np.tanh, lambda _, value: 1 - value * value),
}


IN_HALF = {"relu": _relu, "square": lambda sums: to_half(_square(sums)), "cubic": _cubic_in_half}


def smooth_relu(radius: float) -> Activation:
    """ReLU with its corner rounded off, for the first steps of a fit."""

    def apply(sums: Array) -> Array:
        return np.asarray(0.5 * (sums + np.sqrt(sums * sums + radius * radius)))

    return Activation(apply, lambda sums, value: value / (2 * value - sums))


@dataclass(frozen=True)
class Network:
    """Each matrix has a row per unit: its weights, its bias and, in the last layer, any bypass weights."""

    activation: str
    matrices: tuple[Array, ...]
    bypass: int  # The count of bypass weights in a row: 0, or one per feature.

    smoothing: float = 0.0  # The radius of a ReLU's corner. It is 0 in any network that ships.

    @property
    def size(self) -> int:
        return sum(matrix.size for matrix in self.matrices)

    def vector(self) -> Array:
        return np.concatenate([matrix.ravel() for matrix in self.matrices], dtype=np.float64)

    def unflatten(self, vector: Array) -> list[Array]:
        ends = np.cumsum([matrix.size for matrix in self.matrices])
        return [
            vector[end - matrix.size : end].reshape(matrix.shape)
            for matrix, end in zip(self.matrices, ends, strict=True)
        ]

    def with_vector(self, vector: Array) -> "Network":
        return replace(self, matrices=tuple(self.unflatten(vector)))

    def layers(self) -> list[tuple[Array, Array]]:
        """Each layer's weights and biases."""
        *hidden, last = self.matrices
        return [
            (matrix[:, :-1], matrix[:, -1]) for matrix in (*hidden, last[:, : last.shape[1] - self.bypass])
        ]

    def bypass_weights(self) -> Array:
        last = self.matrices[-1]
        return last[:, last.shape[1] - self.bypass :]


def emulate(network: Network, precision: str, features: Array) -> Array:
    """The outputs, one call to a column, rounded as the GPU rounds them."""
    weights, biases = network.layers()[-1]
    sums = _float_sums(weights, biases, _last_activations(network, precision, features), precision)
    return sums + network.bypass_weights().astype(np.float32) @ features if network.bypass else sums


def _last_activations(network: Network, precision: str, features: Array) -> Array:
    values, step = features, FEATURES_PER_STEP
    for weights, biases in network.layers()[:-1]:
        if precision == "half":
            values = IN_HALF[network.activation](_half_sums(weights, biases, values, step))
        else:
            values = ACTIVATIONS[network.activation].apply(_float_sums(weights, biases, values, precision))
        step = ACTIVATIONS_PER_STEP
    return values


def _half_sums(weights: Array, biases: Array, values: Array, step: int) -> Array:
    # In float64 a step is exact until its one rounding, as on the tensor core.
    weights, values, sums = to_half(weights).astype(np.float64), to_half(values), to_half(biases)[:, None]
    for first in range(0, len(values), step):
        sums = to_half(sums + weights[:, first : first + step] @ values[first : first + step])
    return sums


def _float_sums(weights: Array, biases: Array, values: Array, precision: str) -> Array:
    high_weights, high_values = to_half(weights), to_half(values)
    sums: Array = high_weights @ high_values
    if precision == "split":
        sums += to_half(weights - high_weights) @ high_values + high_weights @ to_half(values - high_values)
    return sums + biases.astype(np.float32)[:, None]
