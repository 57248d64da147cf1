"""Seeded regions of six kinds, each as CUDA and as a reference in fp64."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from .references import Array

FUNCTIONS: dict[str, Callable[..., Array]] = {
    "sin": np.sin,
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "tanh": np.tanh,
    "fabs": np.abs,
    "fmax": np.maximum,
    "fmin": np.minimum,
    "pow": np.power,
}
OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "<": operator.lt,
    "==": operator.eq,
}
SPECIAL_SHARE = 0.005  # Of the fresh calls, for each special value.


@dataclass(frozen=True)
class Term:
    code: str
    value: Callable[[Array], Array]  # Of a row for each input.

    def combined(self, sign: str, other: "Term | float") -> "Term":
        right = other if isinstance(other, Term) else constant(other)
        return Term(
            f"({self.code} {sign} {right.code})", lambda x: OPERATORS[sign](self.value(x), right.value(x))
        )

    def __add__(self, other: "Term | float") -> "Term":
        return self.combined("+", other)

    def __sub__(self, other: "Term | float") -> "Term":
        return self.combined("-", other)

    def __mul__(self, other: "Term | float") -> "Term":
        return self.combined("*", other)

    def __truediv__(self, other: "Term | float") -> "Term":
        return self.combined("/", other)


def short(number: float) -> float:
    """A number that a float holds."""
    return float(np.float32(f"{number:.3g}"))


def constant(number: float) -> Term:
    return Term(f"Real({short(number)!r})", lambda x: np.full(x.shape[1], short(number)))


def call(name: str, *terms: Term) -> Term:
    code = f"{name}({', '.join(term.code for term in terms)})"
    return Term(code, lambda x: FUNCTIONS[name](*(term.value(x) for term in terms)))


def choice(condition: Term, first: Term, second: Term) -> Term:
    code = f"({condition.code} ? {first.code} : {second.code})"
    return Term(code, lambda x: np.where(condition.value(x), first.value(x), second.value(x)))


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    low: float
    high: float
    is_log: bool = False


@dataclass
class Region:
    seed: int
    parameters: list[Parameter] = field(default_factory=list)
    specials: list[tuple[int, float]] = field(
        default_factory=list
    )  # An input, and a value with a case of its own.

    def __post_init__(self) -> None:
        self._random = np.random.default_rng([self.seed, 16])
        self.kind = list(KINDS)[self.seed % len(KINDS)]
        self.real = "double" if self._random.random() < 0.3 else "float"
        self.result = KINDS[self.kind](self)

    def source(self, budget: str) -> str:
        ranges = [
            f"range({each.name}, {each.low!r}, {each.high!r}{', log' * each.is_log})"
            for each in self.parameters
            if each.type != "bool"
        ]
        declarations = ", ".join(f"{each.type} {each.name}" for each in self.parameters)
        return (
            f"using Real = {self.real};\n#pragma approx error({budget}) {' '.join(ranges)}\n"
            f"__device__ Real region({declarations}) {{\n  return {self.result.code};\n}}\n"
        )

    def fresh_calls(self, count: int) -> Array:
        random, rows = np.random.default_rng([self.seed, 17]), []
        for each in self.parameters:
            if each.type != "Real":
                rows.append(random.integers(int(each.low), int(each.high) + 1, count).astype(float))
                continue
            if each.is_log:
                row = np.exp(random.uniform(np.log(each.low), np.log(each.high), count))
            else:
                row = random.uniform(each.low, each.high, count)
            rows.append(row.astype(np.float32).astype(float).clip(each.low, each.high))
        for index, value in self.specials:
            rows[index][random.random(count) < SPECIAL_SHARE] = value
        return np.array(rows)

    def number(self, low: float, high: float) -> float:
        return short(self._random.uniform(low, high))

    def pick(self, count: int) -> int:
        return int(self._random.integers(count))

    def add(self, kind: str, low: float, high: float, is_log: bool = False) -> Term:
        index = len(self.parameters)
        self.parameters.append(Parameter(f"x{index}", kind, short(low), short(high), is_log))
        return Term(f"Real(x{index})", lambda x: x[index])

    def units(self, least: int = 1, most: int = 4) -> list[Term]:
        """New inputs with ranges of any size, each scaled to run from -1 to 1."""
        terms = []
        for _ in range(least + self.pick(most - least + 1)):
            reach = 10 ** self.number(-1, 2)
            middle = reach * self.number(-1, 3)
            terms.append((self.add("Real", middle - reach, middle + reach) - middle) / reach)
        return terms

    def mixture(self, units: list[Term]) -> Term:
        """Of size 1, and 0 somewhere in the box."""
        weights = self._random.normal(size=len(units))
        total = constant(self.number(-0.4, 0.4))
        for unit, weight in zip(units, weights / np.abs(weights).sum(), strict=True):
            total = total + unit * weight
        return total

    def wave(self, units: list[Term]) -> Term:
        """Smooth, and of size 1."""
        t = self.mixture(units)
        shapes = [
            call("sin", t * self.number(1, 4) + self.number(0, 6)),
            call("tanh", t * self.number(1, 4)),
            call("exp", t * t * self.number(-4, -1)),
            call("log", t * t + self.number(0.3, 1.5)),
            t * self.mixture(units),
        ]
        return shapes[self.pick(len(shapes))]


def smooth(region: Region) -> Term:
    units = region.units()
    first, second = region.wave(units), region.wave(units)
    return (
        first * second if region.pick(3) == 0 else first + second * region.number(0.2, 1)
    ) + region.number(-1, 3)


def kinked(region: Region) -> Term:
    units = region.units()
    t, rest = region.mixture(units), region.wave(units)
    shapes = [
        call("fabs", t),
        call("fmax", t, constant(0)),
        call("fmin", call("fmax", t * 2, constant(-0.5)), constant(0.5)),
        choice(t.combined("<", 0), t * t, call("sin", t * 2)),
        choice(t.combined("<", 0), constant(region.number(0.2, 1)), t),  # It jumps.
    ]
    return shapes[region.pick(len(shapes))] + rest * region.number(0.1, 0.7) + region.number(0, 2.5)


def with_pole(region: Region) -> Term:
    units = region.units(most=3)
    t, rest = region.mixture(units), region.wave(units)
    shapes = [
        constant(1) / t,
        constant(1) / (t * t + 10 ** region.number(-4, -1)),
        call("log", call("fabs", t)),
        constant(1) / call("sqrt", call("fabs", t)),
        constant(1) / (units[0] + (1 + 10 ** region.number(-2, -1))),  # Just outside the range.
    ]
    return shapes[region.pick(len(shapes))] * (rest * 0.3 + 1)


def spanning_decades(region: Region) -> Term:
    low = 10 ** region.number(-4, 1)
    x = region.add("Real", low, low * 10 ** region.number(2, 6), is_log=region.pick(3) > 0) / low
    units = region.units(most=2)
    knee = 10 ** region.number(0.5, 2)
    shapes = [
        call("pow", x, region.mixture(units) * 0.5 + region.number(-2, 2)),
        call("exp", region.wave(units) * region.number(3, 12)) / call("sqrt", x),
        x / (x * x + knee * knee) * (region.wave(units) * 0.4 + 1.5),
        call("log", x + 1) * call("exp", region.mixture(units) * region.number(5, 20)),
    ]
    return shapes[region.pick(len(shapes))]


def with_flags(region: Region) -> Term:
    units = region.units(most=3)
    flag, mode = region.add("bool", 0, 1), region.add("int", 0, 1 + region.pick(3))
    first, second = region.wave(units), region.wave(units)
    signed = choice(flag.combined("==", 1), first, first * region.number(-1, 0.5))
    return signed + choice(mode.combined("==", 1), second, mode * region.number(0.2, 1)) + region.number(1, 4)


def with_special_value(region: Region) -> Term:
    high = 10 ** region.number(-1, 2)
    x, units = region.add("Real", -high * region.number(0.1, 1), high), region.units(most=2)
    usual = region.wave([x / high, *units]) + region.number(0, 3)
    value = 0.0 if region.pick(2) else short(high * region.number(0.1, 0.9))
    region.specials.append((0, value))
    offset = (x - value) / (high * 10 ** region.number(-6, -4))
    shapes = [
        choice(x.combined("==", value), constant(region.pick(2) * -1), usual),
        choice(call("fabs", offset).combined("<", 1), usual * 2, usual),
        usual + call("exp", offset * offset * -1) * region.number(5, 500),  # No branch gives it away.
    ]
    return shapes[region.pick(len(shapes))]


KINDS = {
    "smooth": smooth,
    "kinked": kinked,
    "poles": with_pole,
    "decades": spanning_decades,
    "flags": with_flags,
    "special values": with_special_value,
}
