"""The networks that can be built, and what a call of each costs: picoseconds on a fully loaded H100."""

import math
from dataclasses import dataclass
from itertools import product

from .encoding import Encoding
from .network import ACTIVATIONS, ACTIVATIONS_PER_STEP, FEATURES_PER_STEP, PRECISIONS

WIDTHS = (16, 32, 64)
MAX_DEPTH = 4
WARP = 32
MAX_BYPASS_WEIGHTS = 48

BASE = 0.5
PER_TILE = {"half": 0.75, "mixed": 0.95, "split": 3.0}  # 16 by 16 weights.
PER_UNIT = {
    "half": {"relu": 0.015, "cubic": 0.085, "tanh": 0.18},
    "mixed": {"relu": 0.06, "cubic": 0.2, "tanh": 0.3},
    "split": {"relu": 0.2, "cubic": 0.35, "tanh": 0.7},
}
PER_TRANSFORM = {"linear": 0.1, "equals": 0.1, "classes": 0.15, "sqrt": 0.35, "log": 0.35, "asinh": 1.5}
PER_BYPASS_WEIGHT = 0.035


@dataclass(frozen=True)
class Design:
    depth: int
    width: int
    activation: str
    precision: str

    def __str__(self) -> str:
        shape = f"{self.depth}x{self.width} {self.activation}" if self.depth else "linear"
        return shape if self.precision == "half" else f"{shape} ({self.precision})"

    def weight_count(self, encoding: Encoding) -> int:
        sizes = [len(encoding.features), *[self.width] * self.depth, encoding.columns[-1]]
        return sum((inputs + 1) * units for inputs, units in zip(sizes, sizes[1:], strict=False))


LINEAR = Design(0, 0, "relu", "half")
HIDDEN_DESIGNS = tuple(
    Design(*each) for each in product(range(1, MAX_DEPTH + 1), WIDTHS, ACTIVATIONS, PRECISIONS)
)


def has_bypass(encoding: Encoding) -> bool:
    """A bypass carries the linear part in float, and is used where it costs next to nothing."""
    few = len(encoding.features) * len(encoding.decoders) <= MAX_BYPASS_WEIGHTS
    return few and not any(decoder.classes for decoder in encoding.decoders)


def network_cost(design: Design, encoding: Encoding) -> float:
    features, columns = len(encoding.features), encoding.columns[-1]
    steps = [
        math.ceil(features / FEATURES_PER_STEP) / 2,
        *[design.width / ACTIVATIONS_PER_STEP] * design.depth,
    ]
    tiles = sum(steps[:-1]) * design.width / 16 + steps[-1] * math.ceil(columns / 2) / 2
    transforms = [each.transform for each in encoding.features] + [
        each.transform for each in encoding.decoders
    ]
    return (
        BASE
        + tiles * PER_TILE[design.precision]
        + design.depth * design.width * PER_UNIT[design.precision][design.activation]
        + sum(PER_TRANSFORM[name] for name in transforms)
        + has_bypass(encoding) * features * columns * PER_BYPASS_WEIGHT
    )


def fallback_cost(exact_share: float, exact_cost: float | None) -> float:
    """One lane on the exact path holds up its whole warp."""
    return (1 - (1 - exact_share) ** WARP) * (exact_cost or 0.0)
