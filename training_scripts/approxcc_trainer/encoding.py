"""How a call's inputs become a network's features, and its results become outputs."""

from dataclasses import dataclass

import numpy as np

from .job import Output
from .values import Array, arithmetic_of, round_to_type


def transform(name: str, parameter: float, values: Array) -> Array:
    if name == "log":
        return np.asarray(np.log2(values * (parameter or 1)))
    if name == "asinh":
        return np.asarray(np.arcsinh(values / parameter))
    if name == "sqrt":
        return np.asarray(np.sqrt(values))
    if name == "equals":
        return np.asarray(values == parameter, values.dtype)
    return values


@dataclass(frozen=True)
class Feature:
    input: int
    type: str
    transform: str
    parameter: float
    center: float
    scale: float

    def of(self, inputs: Array) -> Array:
        column = inputs[self.input].astype(arithmetic_of(self.type))
        return ((transform(self.transform, self.parameter, column) - self.center) * self.scale).astype(
            np.float32
        )


@dataclass(frozen=True)
class Decoder:
    output: Output
    transform: str
    parameter: float = 0.0
    center: float = 0.0
    scale: float = 1.0
    low: float | None = None
    high: float | None = None
    classes: tuple[float, ...] = ()

    @property
    def width(self) -> int:
        """How many network outputs it reads."""
        return len(self.classes) or 1

    def decode(self, results: Array) -> Array:
        if self.classes:
            return np.asarray(np.array(self.classes)[results.argmax(axis=0)])
        values = results[0].astype(arithmetic_of(self.output.type)) * self.scale + self.center
        if self.transform == "log":
            values = self.parameter * np.exp2(values)
        elif self.transform == "asinh":
            values = self.parameter * np.sinh(values)
        if self.low is not None or self.high is not None:
            values = np.clip(values, self.low, self.high)
        return round_to_type(values, self.output.type)

    def encode(self, exact: Array) -> Array:
        """The network outputs to aim for."""
        if self.classes:
            return np.where(exact == np.array(self.classes)[:, None], 1.0, -1.0)
        return (transform(self.transform, self.parameter, exact)[None] - self.center) / self.scale

    def slope(self, exact: Array) -> Array:
        """How far the output moves with the network's."""
        if self.transform == "log":
            return np.asarray(np.abs(exact) * (np.log(2) * self.scale))
        if self.transform == "asinh":
            return np.asarray(np.hypot(exact, self.parameter) * self.scale)
        return np.full(len(exact), self.scale)


@dataclass(frozen=True)
class Encoding:
    features: tuple[Feature, ...]
    decoders: tuple[Decoder, ...]
    doubt: bool = False  # Whether one more network output ranks calls by their likely error.

    @property
    def column_count(self) -> int:
        return self.columns[-1] + self.doubt

    @property
    def columns(self) -> list[int]:
        """Each decoder's first network output, and then the doubt's."""
        return [0, *np.cumsum([decoder.width for decoder in self.decoders]).tolist()]

    def features_of(self, inputs: Array) -> Array:
        return np.array([feature.of(inputs) for feature in self.features])

    def decode(self, results: Array) -> Array:
        spans = zip(self.decoders, self.columns, strict=False)
        return np.array([decoder.decode(results[first : first + decoder.width]) for decoder, first in spans])
