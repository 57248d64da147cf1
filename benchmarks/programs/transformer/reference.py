"""The transformer's forward pass in fp64, written from its definition."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_softmax, softmax

from .checkpoint import Architecture, Array

Bytes = NDArray[np.uint8]
Rounding = Callable[[Array], Array]


def unrounded(values: Array) -> Array:
    return values


def to_bf16(values: Array) -> Array:
    """To 8 significant bits, with ties to even."""
    fraction, exponent = np.frexp(values)
    return np.asarray(np.ldexp(np.round(fraction * 256) / 256, exponent))


def first_held_out_batch(text: bytes, context: int, batch: int, batches: int) -> Bytes:
    """[sequence][position], with one position more than the context."""
    held_out = np.frombuffer(text, np.uint8)[-(len(text) // 10) :]
    starts = (len(held_out) - context - 1) * np.arange(batch) // max(batches * batch - 1, 1)
    return np.asarray(held_out[starts[:, None] + np.arange(context + 1)])


def logits(sizes: Architecture, weights: Array, inputs: Bytes, narrow: Rounding = unrounded) -> Array:
    """[sequence][position][byte]. `narrow` is applied where the program holds a number in bf16."""
    parameters = sizes.split(weights)

    def dense(name: str, values: Array) -> Array:
        return np.asarray(np.tensordot(narrow(values), narrow(parameters[name]), 1))

    def normalised(name: str, values: Array) -> Array:
        gain, bias = parameters[name]
        centred = values - values.mean(-1, keepdims=True)
        return np.asarray(centred / np.sqrt(values.var(-1, keepdims=True) + 1e-5) * gain + bias)

    positions = np.arange(inputs.shape[1])
    distance = positions[:, None] - positions
    stream = narrow(parameters["embedding"])[inputs]
    for layer in range(sizes.layers):
        projected = dense(f"{layer}.inputs", normalised(f"{layer}.attention norm", stream))
        queries, keys, values = projected.transpose(3, 0, 2, 1, 4)  # Each is [sequence][head][position][:].
        bias = np.where(distance >= 0, parameters[f"{layer}.position bias"][:, abs(distance)], -np.inf)
        mixed = softmax(queries @ keys.swapaxes(-1, -2) / np.sqrt(keys.shape[-1]) + bias, -1) @ values
        stream = stream + dense(f"{layer}.projection", mixed.swapaxes(1, 2).reshape(stream.shape))
        gates, gated = np.moveaxis(
            narrow(dense(f"{layer}.up", normalised(f"{layer}.gate norm", stream))), 2, 0
        )
        stream = stream + dense(f"{layer}.down", gates * expit(gates) * gated)
    return dense("output", normalised("final norm", stream))


def losses(sizes: Architecture, weights: Array, batch: Bytes, narrow: Rounding = unrounded) -> Array:
    """Each token's, in nats."""
    predicted = log_softmax(logits(sizes, weights, batch[:, :-1], narrow), -1)
    return np.asarray(-np.take_along_axis(predicted, batch[:, 1:, None].astype(int), -1))


def bits_per_byte(sizes: Architecture, weights: Array, batch: Bytes) -> float:
    """With the program's rounding to bf16."""
    return float(losses(sizes, weights, batch, to_bf16).mean() / np.log(2))
