"""The networks that can be built, and what a call of each costs: picoseconds on a fully loaded H100."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from .encoding import Encoding
from .formula import Formula, operations
from .network import ACTIVATIONS_PER_STEP, FEATURES_PER_STEP
from .values import arithmetic_of

WIDTHS = (16, 32, 64)
MAX_DEPTH = 4
WARP = 32
MAX_BYPASS_WEIGHTS = 48

# Measured by the study network-speed. Only these pairs are worth having: tanh in fp16 is hardly quicker than
# in float and truncates, and the cubic in float is slower than tanh.
PER_16_UNITS = {
    ("relu", "half"): 0.06,
    ("relu", "mixed"): 0.64,
    ("square", "half"): 0.07,
    ("cubic", "half"): 0.63,
    ("tanh", "mixed"): 2.72,
    ("relu", "split"): 2.0,
    ("cubic", "split"): 3.68,
    ("tanh", "split"): 6.04,
}
BASE = 0.43
PER_FEATURE_STEP = {"half": 1.35, "mixed": 1.35, "split": 1.91}
PER_TILE = {"half": 0.79, "mixed": 0.87, "split": 2.77}  # 16 by 16 weights.
PER_COLUMN = 0.21
# Estimated from their instructions.
PER_TRANSFORM = {"direction": 0.15, "share": 0.05, "distance": 0.4, "sqrt": 0.25, "log": 0.25, "asinh": 1.2}
PER_TRANSFORM_IN_DOUBLE = {"sqrt": 0.8, "log": 1.0, "asinh": 4.0}
PER_BYPASS_WEIGHT = 0.035
PER_GUARD_STEP = {
    "log2": 0.25,
    "floor": 0.25,
    "trunc": 0.25,
    "sqrt": 0.3,
    "/": 0.3,
    "absent": 0.5,
    "min": 0.0,
}
# Deeper squares lose too much to fp16, and in wider networks the activation is little of the cost.
SQUARE_SHAPES = ((1, 16), (2, 16), (3, 16))
DEFERRED_EFFICIENCY = 0.8


@dataclass(frozen=True)
class Design:
    depth: int
    width: int
    activation: str
    precision: str

    def __str__(self) -> str:
        shape = f"{self.depth}x{self.width} {self.activation}" if self.depth else "linear"
        return shape if self.precision == "half" else f"{shape} ({self.precision})"

    @property
    def form(self) -> tuple[int, int, str]:
        return self.depth, self.width, self.activation

    @property
    def is_coarsest(self) -> bool:
        """Whether no cheaper precision is worth having for its activation."""
        return self.precision == next(
            precision for name, precision in PER_16_UNITS if name == self.activation
        )

    @property
    def is_telling(self) -> bool:
        """Whether its error says much of what other designs can reach."""
        return self.depth > 1 and self.activation in ("cubic", "tanh")

    def weight_count(self, encoding: Encoding) -> int:
        sizes = [len(encoding.features), *[self.width] * self.depth, encoding.column_count]
        return sum((inputs + 1) * units for inputs, units in pairwise(sizes))


LINEAR = Design(0, 0, "relu", "half")
HIDDEN_DESIGNS = tuple(
    Design(depth, width, *kind)
    for depth, width, kind in product(range(1, MAX_DEPTH + 1), WIDTHS, PER_16_UNITS)
    if kind[0] != "square" or (depth, width) in SQUARE_SHAPES
)


def has_bypass(encoding: Encoding) -> bool:
    """A bypass carries the linear part in float, and is used where it costs next to nothing."""
    few = len(encoding.features) * len(encoding.decoders) <= MAX_BYPASS_WEIGHTS
    return few and not encoding.doubt and not any(decoder.classes for decoder in encoding.decoders)


def _transform_cost(name: str, type_name: str) -> float:
    in_double = arithmetic_of(type_name) is np.float64
    return (PER_TRANSFORM_IN_DOUBLE if in_double else PER_TRANSFORM).get(name, 0.0)


def network_cost(design: Design, encoding: Encoding) -> float:
    features, columns = len(encoding.features), encoding.column_count
    steps = [math.ceil(features / FEATURES_PER_STEP), *[design.width / ACTIVATIONS_PER_STEP] * design.depth]
    tiles = sum(steps[:-1]) * design.width / 16 + steps[-1] * math.ceil(columns / 2) / 2
    transforms = [(each.transform, each.type) for each in encoding.features]
    transforms += [(each.transform, each.output.type) for each in encoding.decoders]
    return (
        BASE
        + steps[0] * PER_FEATURE_STEP[design.precision]
        + columns * PER_COLUMN
        + tiles * PER_TILE[design.precision]
        + sum(steps[1:]) * PER_16_UNITS[design.activation, design.precision]
        + sum(_transform_cost(*each) for each in transforms)
        + has_bypass(encoding) * features * columns * PER_BYPASS_WEIGHT
    )


def fallback_cost(exact_share: float, exact_cost: float | None, deferred: bool) -> float:
    """In place, one lane on the exact path holds up its whole warp. Deferred calls fill their warps."""
    share = exact_share / DEFERRED_EFFICIENCY if deferred else 1 - (1 - exact_share) ** WARP
    return share * (exact_cost or 0.0)


def guard_cost(exclusions: Iterable[Formula]) -> float:
    return sum(
        PER_GUARD_STEP.get(name, PER_BYPASS_WEIGHT) for each in exclusions for name in operations(each)
    )


def free_share(own_cost: float, exact_cost: float | None) -> float:
    """A share of calls that can run exactly, in place, and hardly be noticed beside a network."""
    return min(1e-3, 0.25 * own_cost / (WARP * (exact_cost or own_cost)))
