"""The scalar types of a region's inputs and outputs."""

from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]

TYPES = ("bool", "integer", "half", "bfloat16", "float", "double")
UNWRITTEN_BITS = np.uint64(0x7FF8000000AB5E17)
LARGEST_HALF = float(np.finfo(np.float16).max)
LARGEST_FLOAT = float(np.finfo(np.float32).max)


def is_written(outputs: Array) -> Array:
    """Generated code stores an output only where the exact code would, so no value is wrong elsewhere."""
    return np.asarray(outputs.view(np.uint64) != UNWRITTEN_BITS)


def is_whole(type_name: str) -> bool:
    return type_name in ("bool", "integer")


def arithmetic_of(type_name: str) -> type[np.floating[Any]]:
    """The format in which a value of this type is scaled and transformed."""
    return np.float64 if type_name in ("double", "integer") else np.float32


def overflowed(values: Array, type_name: str) -> Array:
    """The values, with infinity for those that are too large for the type."""
    largest = {"double": np.inf, "integer": 2.0**64, "half": LARGEST_HALF}.get(type_name, LARGEST_FLOAT)
    return np.where(np.abs(values) > largest, np.copysign(np.inf, values), values)


def to_half(values: Array) -> Array:
    """The nearest fp16 numbers, held as float32."""
    return values.astype(np.float16).astype(np.float32)


def round_to_type(values: Array, type_name: str) -> Array:
    """The nearest values of the type, held as float64."""
    if type_name == "bool":
        values = np.clip(np.rint(values), 0, 1)
    elif type_name == "integer":
        values = np.rint(values)
    elif type_name == "half":
        values = to_half(values)
    elif type_name == "bfloat16":
        fraction, exponent = np.frexp(values)
        values = np.ldexp(np.rint(fraction * 256), exponent - 8)
    elif type_name == "float":
        values = values.astype(np.float32)
    return values.astype(np.float64)


def rounding_step(type_name: str) -> tuple[float, float]:
    """Between two neighbouring values: as a share of their size, and at least."""
    if is_whole(type_name):
        return 0.0, 1.0
    digits, least = {"half": (10, 24), "bfloat16": (7, 133), "float": (23, 149), "double": (52, 1074)}[
        type_name
    ]
    return 2.0**-digits, 2.0**-least
