"""How one input is cut into cells. runtime/approxcc/table.h finds the same cells."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..domain import Interval
from ..model import Json
from ..values import Array, arithmetic_of, is_whole

MOST_WHOLE_VALUES = 256
MOST_CELLS = 1 << 16
KNEES = (2.0**-5, 2.0**-12)  # Of the range. Cells stop shrinking so near to the origin.


def fused(a: Array, b: Array | float, c: Array | float, kind: type[np.floating]) -> Array:
    """`a * b + c`, rounded once."""
    wide = np.float64 if kind is np.float32 else np.longdouble
    return np.asarray((np.multiply(a, b, dtype=wide) + c).astype(kind))


@dataclass(frozen=True)
class Axis:
    input: int
    span: Interval
    transform: str
    origin: float = 0.0
    knee: float = 0.0
    cells: int = 1
    scale: float = 1.0
    offset: float = 0.0
    below: int = 0

    @property
    def is_variable(self) -> bool:
        """Otherwise each value has a cell."""
        return self.transform not in ("whole", "equals")

    @property
    def is_by_octaves(self) -> bool:
        return self.transform in ("log", "asinh")

    @property
    def kind(self) -> type[np.floating]:
        return arithmetic_of(self.span.input.type)

    def cut(self, wanted: float) -> "Axis":
        """Into about so many cells."""
        if not self.is_variable:
            return self
        cells = int(np.clip(math.ceil(wanted - 1e-6), 1, MOST_CELLS))
        low, high = self.span.ends
        if not self.is_by_octaves:
            low, high = (0, math.sqrt(high - self.origin)) if self.transform == "sqrt" else (low, high)
            scale = float(self.kind(cells / 2 / (high / 2 - low / 2)))
            # With few bits after the point, it loses nothing when a cell's number is taken off.
            return replace(
                self, cells=cells, scale=scale, offset=float(self.kind(np.round(-low * scale * 256) / 256))
            )
        sizes = np.abs(np.array([low, high, np.clip(self.origin, low, high)]) - self.origin) + self.knee
        axis = replace(
            self,
            scale=float(np.clip(round(wanted / np.log2(sizes[:2] / sizes[2]).sum()), 1, MOST_CELLS)),
            offset=0.0,
        )
        under, over, first = axis._in_octaves(sizes.astype(self.kind))[0].tolist()
        below = under - first + 1 if low < self.origin else 0
        return replace(axis, offset=float(first), below=below, cells=below + over - first + 1)

    def cut_exactly(self, cells: int) -> "Axis":
        """Cells beyond its range stay unused. It has more only if it cannot do with so few."""
        wanted = float(cells)
        while (axis := self.cut(wanted)).cells > cells and wanted > 1:
            wanted *= 0.97
        return replace(axis, cells=max(cells, axis.cells)) if self.transform != "equals" else axis

    def locate(self, column: Array) -> tuple[Array, Array]:
        """Each value's cell, and its place there, from -0.5 to 0.5."""
        x = column.astype(self.kind)
        if self.transform == "equals":
            return np.searchsorted(np.array(self.span.values[1:], self.kind), x, "right"), np.zeros(x.shape)
        distance = x - self.kind(self.origin)
        if not self.is_by_octaves:
            return self._in_cells(
                np.sqrt(distance) if self.transform == "sqrt" else x, self.offset, self.cells
            )
        cell, place = self._in_octaves(np.abs(distance) + self.kind(self.knee))
        return np.clip(self.below + np.where(distance < 0, -1 - cell, cell), 0, self.cells - 1), place

    def _in_cells(self, x: Array, offset: float, cells: int) -> tuple[Array, Array]:
        cell = np.clip(np.nan_to_num(fused(x, self.scale, offset, self.kind)), 0, cells - 1).astype(int)
        return cell, fused(x, self.scale, self.kind(offset - 0.5) - cell.astype(self.kind), self.kind)

    def _in_octaves(self, sizes: Array) -> tuple[Array, Array]:
        fraction, exponent = np.frexp(sizes)
        cell, place = self._in_cells(2 * fraction, -self.scale, int(self.scale))
        return cell + (exponent.astype(int) - 1) * int(self.scale) - int(self.offset), place

    def values_in(self, cells: Array, shares: Array) -> Array:
        """Values so far, from 0 to 1, through the part of each cell that lies in the range."""
        if not self.is_variable:
            values = (
                np.array(self.span.values)[cells]
                if self.transform == "equals"
                else np.minimum(self.span.low + cells, self.span.high)
            )
            return np.asarray(values + 0 * shares)
        start, end = (np.clip(self._edge(cells, side), *self.span.ends) for side in (0, 1))
        if self.transform == "sqrt":
            return np.asarray(
                self.origin
                + (np.sqrt(start - self.origin) * (1 - shares) + np.sqrt(end - self.origin) * shares) ** 2
            )
        return np.asarray(start + (end - start) * shares)

    def _edge(self, cells: Array, side: int) -> Array:
        if not self.is_by_octaves:
            edge = (cells + side - self.offset) / self.scale
            edge = self.origin + edge**2 if self.transform == "sqrt" else edge
            return np.where(cells + side == 0, -np.inf, np.where(cells + side >= self.cells, np.inf, edge))
        is_below = cells < self.below
        octave, part = np.divmod(
            np.where(is_below, self.below - 1 - cells, cells - self.below) + side + self.offset, self.scale
        )
        return np.asarray(
            self.origin + np.where(is_below, -1, 1) * (np.exp2(octave) * (1 + part / self.scale) - self.knee)
        )

    def described(self) -> Json:
        members = ("input", "transform", "cells", "origin", "knee", "scale", "offset", "below")
        values = {"values": list(self.span.values)} if self.transform == "equals" else {}
        return {name: getattr(self, name) for name in members} | values


def axis_options(index: int, span: Interval) -> list[Axis]:
    """The likeliest comes first."""
    if span.values:
        return [Axis(index, span, "equals", cells=len(span.values))]
    if is_whole(span.input.type) and span.high - span.low < MOST_WHOLE_VALUES:
        return [Axis(index, span, "whole", cells=int(span.high - span.low) + 1, offset=0.5 - span.low)]
    (low, high), kind = span.ends, arithmetic_of(span.input.type)
    options = [Axis(index, span, "linear")]
    if low >= np.finfo(kind).tiny and high > 4 * low:
        options.insert(0 if span.is_wide_and_positive else 1, Axis(index, span, "log"))
    # Functions tend to be steep round 0, or at an end of their range.
    origins = [0.0] if low < 0 < high else []
    origins += [low, high] if low <= 0 or high <= 4 * low else [high]
    unit = 2.0 ** math.floor(math.log2(high / 2 - low / 2))
    knees = [unit * share for share in KNEES if np.finfo(kind).tiny < unit * share]
    options += [Axis(index, span, "asinh", origin, knee) for origin in origins for knee in knees]
    return [*options, Axis(index, span, "sqrt", low)]
