"""Cheap expressions of a call's inputs, in postfix order, as a model's guard holds them."""

import math
from collections.abc import Callable
from functools import reduce

import numpy as np

from .values import Array

# A number, an input such as "in0", or an operation. One that ends in "f" works in float.
Formula = tuple[str | float, ...]
Span = tuple[float, float]

MAX_DEPTH = 5
ANYTHING = (-math.inf, math.inf)


def _bit_and(a: Array, b: Array) -> Array:
    return np.asarray(a.astype(np.int64) & b.astype(np.int64))


UNARY: dict[str, Callable[[Array], Array]] = {
    "same": np.positive,
    "negate": np.negative,
    "not": np.logical_not,
    "abs": np.abs,
    "sqrt": np.sqrt,
    "log2": lambda x: np.log2(x.astype(np.float32)),
    "floor": np.floor,
    "trunc": np.trunc,
}
BINARY: dict[str, Callable[[Array, Array], Array]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "min": np.fmin,
    "max": np.fmax,
    "<": np.less,
    "<=": np.less_equal,
    "==": np.equal,
    "&": _bit_and,
}


def _parts(token: str) -> tuple[str, bool, str]:
    """An operation's name, whether it works in float, and a table's digits."""
    name, _, digits = token.partition(":")
    return name.removesuffix("f"), name.endswith("f"), digits


def _operand_count(token: str | float) -> int:
    if not isinstance(token, str) or token.startswith("in"):
        return 0
    name = _parts(token)[0]
    return 3 if name == "?" else 2 if name in BINARY else 1


def _is_absent(digits: str, indices: Array) -> Array:
    words = np.frombuffer(bytes.fromhex(digits), ">u4").astype("<u4")
    bits = np.unpackbits(words.view(np.uint8), bitorder="little")
    inside = (indices >= 0) & (indices < len(bits))
    return np.asarray(~inside | (bits[np.where(inside, indices, 0).astype(int)] == 0))


def evaluate(formula: Formula, inputs: Array) -> Array:
    stack: list[Array] = []
    for token in formula:
        if not isinstance(token, str):
            stack.append(np.full(inputs.shape[1], token, np.float64))
        elif token.startswith("in"):
            stack.append(inputs[int(token[2:])])
        else:
            name, is_narrow, digits = _parts(token)
            count, kind = _operand_count(token), np.float32 if is_narrow else np.float64
            operands = [each.astype(kind, copy=False) for each in stack[-count:]]
            if name == "?":
                result = np.where(operands[0] != 0, *operands[1:])
            elif name == "absent":
                result = _is_absent(digits, operands[0])
            else:
                result = BINARY[name](*operands) if count == 2 else UNARY[name](*operands)
            stack[-count:] = [result.astype(kind, copy=False)]
    return stack[0].astype(np.float64, copy=False)


def holds(formula: Formula, inputs: Array) -> Array:
    return np.asarray(evaluate(formula, inputs) != 0)


def depth(formula: Formula) -> int:
    """How many values wait at once."""
    return int(np.cumsum([1 - _operand_count(token) for token in formula]).max())


def operations(formula: Formula) -> list[str]:
    return [_parts(token)[0] for token in formula if isinstance(token, str) and _operand_count(token)]


def may_hold(formula: Formula, box: list[Span]) -> bool:
    """False if interval arithmetic shows that the condition holds nowhere in the box."""
    stack: list[Span] = []
    for token in formula:
        if not isinstance(token, str):
            stack.append((token, token))
        elif token.startswith("in"):
            stack.append(box[int(token[2:])])
        else:
            count = _operand_count(token)
            stack[-count:] = [_span_of(token, stack[-count:])]
    return stack[0] != (0, 0)


def _span_of(token: str, operands: list[Span]) -> Span:
    name, (low, high), (last_low, last_high) = _parts(token)[0], operands[0], operands[-1]
    reaches_zero = last_low <= 0 <= last_high
    if name == "?":
        return min(operands[1][0], last_low), max(operands[1][1], last_high)
    if name == "==":
        return float(low == high == last_low == last_high), float(low <= last_high and last_low <= high)
    if name == "not":
        return float(low == high == 0), float(reaches_zero)
    if name == "&" or (name == "/" and reaches_zero):
        return ANYTHING
    corners = np.array([[low, low, high, high], [last_low, last_high, last_low, last_high]])
    values = evaluate((*("in0", "in1")[: len(operands)], token), corners)
    if np.isnan(values).any():
        return ANYTHING
    return 0.0 if name == "abs" and reaches_zero else float(values.min()), float(values.max())


def is_narrow(formula: Formula, is_narrow_input: Callable[[int], bool]) -> bool:
    """Whether its value is a float."""
    last = str(formula[-1])
    return is_narrow_input(int(last[2:])) if last.startswith("in") else _parts(last)[1]


def apply(name: str, narrow: bool, *operands: Formula | float) -> Formula:
    tokens = (each if isinstance(each, tuple) else (float(each),) for each in operands)
    return (*(token for each in tokens for token in each), name + "f" * narrow)


def all_of(conditions: list[Formula]) -> Formula:
    return reduce(lambda first, second: apply("min", True, first, second), conditions)


def absent_from(table: Array, index: Formula) -> Formula:
    """It holds unless the flat table is true at the index."""
    padded = np.resize(np.concatenate([table.ravel(), np.zeros(31, bool)]), -(-table.size // 32) * 32)
    words = np.packbits(padded, bitorder="little").view("<u4")
    return (*index, "absentf:" + words.astype(">u4").tobytes().hex())
