"""How a call's inputs become a network's features, and its results become outputs."""

from dataclasses import dataclass, replace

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
    minus: int | None = None  # Another input, which is taken off first.
    pairs: tuple[tuple[int, int], ...] = ()  # For a direction or a distance: all that it is among.

    def of(self, inputs: Array) -> Array:
        if self.pairs:
            squared = np.maximum(
                sum((inputs[a] - inputs[b]).astype(np.float32) ** 2 for a, b in self.pairs),
                np.float32(self.parameter) ** 2,
            )
            own = (
                np.log2(squared)
                if self.minus is None
                else (inputs[self.input] - inputs[self.minus]) / np.sqrt(squared)
            )
            own = own**2 if self.transform == "share" else own
            return np.asarray(((own - self.center) * self.scale).astype(np.float32))
        column = (inputs[self.input] - (0 if self.minus is None else inputs[self.minus])).astype(
            arithmetic_of(self.type)
        )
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
    overshoot: tuple[float, float] | None = (
        None  # A call whose result is further below or above runs exactly.
    )

    @property
    def width(self) -> int:
        """How many network outputs it reads."""
        return len(self.classes) or 1

    def decode(self, results: Array) -> Array:
        if self.classes:
            return np.asarray(np.array(self.classes)[results.argmax(axis=0)])
        values = self.unclamped(results)
        if self.low is not None or self.high is not None:
            values = np.clip(values, self.low, self.high)
        return round_to_type(values, self.output.type)

    def overshoots(self, results: Array) -> Array:
        if self.overshoot is None or self.low is None or self.high is None:
            return np.zeros(results.shape[1], bool)
        values = self.unclamped(results)
        lowest, highest = np.array(
            [self.low - self.overshoot[0], self.high + self.overshoot[1]], values.dtype
        )
        return np.asarray(~((values >= lowest) & (values <= highest)))

    def unclamped(self, results: Array) -> Array:
        values = results[0].astype(arithmetic_of(self.output.type)) * self.scale + self.center
        if self.transform == "log":
            values = self.parameter * np.exp2(values)
        elif self.transform == "asinh":
            values = self.parameter * np.sinh(values)
        return np.asarray(values)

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

    def parts(self, results: Array) -> list[tuple[Decoder, Array]]:
        """Each decoder with the network outputs that it reads."""
        spans = zip(self.decoders, self.columns, strict=False)
        return [(decoder, results[first : first + decoder.width]) for decoder, first in spans]

    def decode(self, results: Array) -> Array:
        return np.array([decoder.decode(part) for decoder, part in self.parts(results)])

    def overshoots(self, results: Array) -> Array:
        return np.asarray(np.any([decoder.overshoots(part) for decoder, part in self.parts(results)], axis=0))

    def clamped_to(self, ends: list[tuple[float, float]]) -> "Encoding":
        decoders = (
            decoder if decoder.classes else replace(decoder, low=low, high=high)
            for decoder, (low, high) in zip(self.decoders, ends, strict=True)
        )
        return replace(self, decoders=tuple(decoders))
