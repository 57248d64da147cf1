"""A table: its layout, what a call of it costs, and what it computes."""

import math
from dataclasses import asdict, dataclass

import numpy as np

from ..encoding import transform
from ..job import Output
from ..limits import Limits
from ..model import Json
from ..samples import Rows
from ..values import Array
from .axes import Axis
from .polynomials import exponents, horner

MAX_COEFFICIENTS = 1 << 18
VECTOR_BYTES = 16
LEAST_FLOAT = float(np.finfo(np.float32).tiny)

# Picoseconds a call on a fully loaded H100, where neighbouring threads have unrelated inputs.
BASE = 0.3
PER_AXIS = {"linear": 0.35, "whole": 0.25, "equals": 0.25, "log": 0.45, "asinh": 0.6, "sqrt": 0.8}
IN_DOUBLE = 1.6
PER_DOUBLING = 0.15  # A large table takes the cache from the rest of the kernel.
PER_READBACK = {"linear": 0.0, "log": 0.25, "asinh": 1.2}
PER_READBACK_IN_DOUBLE = {"linear": 0.0, "log": 1.4, "asinh": 3.2}
# For each vector that is loaded, by the table's bytes. It leaves the first cache at about 200 KB.
PER_VECTOR = {128: 0.4, 2048: 0.9, 16384: 1.3, 131072: 1.6, 524288: 3.2, 2097152: 3.8}


@dataclass(frozen=True)
class Column:
    output: Output
    limits: Limits
    transform: str = "linear"
    parameter: float = 0.0

    def encode(self, exact: Array) -> Array:
        return transform(self.transform, self.parameter, exact)

    def slope(self, exact: Array) -> Array:
        if self.transform == "linear":
            return np.ones(exact.shape)
        return np.asarray(
            np.abs(exact) * math.log(2) if self.transform == "log" else np.hypot(exact, self.parameter)
        )

    def decode(self, sums: Array, exact: Array) -> Array:
        """Where a GPU may differ in the last places, the result that lies furthest from the exact one."""
        values = sums.astype(np.float64)
        if self.transform != "linear":
            values = self.parameter * (np.exp2(sums) if self.transform == "log" else np.sinh(sums)).astype(
                np.float64
            )
            values += np.copysign(3 * np.finfo(sums.dtype).eps * values, values - exact)
        if sums.dtype == np.float32:  # -ftz takes these for 0.
            values = np.where(np.abs(values) < LEAST_FLOAT, 0.0, values)
        return self.limits.finish(self.output, values)


@dataclass(frozen=True)
class Layout:
    axes: tuple[Axis, ...]
    columns: tuple[Column, ...]
    degree: int
    is_double: bool

    @property
    def kind(self) -> type[np.floating]:
        return np.float64 if self.is_double else np.float32

    @property
    def variables(self) -> list[Axis]:
        return [axis for axis in self.axes if axis.is_variable]

    @property
    def cells(self) -> int:
        return math.prod(axis.cells for axis in self.axes)

    @property
    def terms(self) -> int:
        return len(exponents(len(self.variables), self.degree))

    @property
    def size(self) -> int:
        return self.cells * self.terms * len(self.columns)

    @property
    def vectors(self) -> int:
        """Of one cell."""
        return math.ceil(self.terms * len(self.columns) * np.dtype(self.kind).itemsize / VECTOR_BYTES)

    def cost(self, cells: float | None = None) -> float:
        size = (cells or self.cells) * (self.vectors | 1) * VECTOR_BYTES
        return (
            BASE
            + PER_DOUBLING * math.log2(max(size / 2048, 1))
            + sum(PER_AXIS[axis.transform] * (1 if axis.span.is_narrow else IN_DOUBLE) for axis in self.axes)
            + sum(
                (PER_READBACK_IN_DOUBLE if self.is_double else PER_READBACK)[each.transform]
                for each in self.columns
            )
            + self.vectors
            * float(np.interp(math.log(size), np.log(list(PER_VECTOR)), list(PER_VECTOR.values())))
        )

    def locate(self, inputs: Array) -> tuple[Array, list[Array]]:
        """Each call's cell, and its place there along each variable."""
        cells, places = np.zeros(inputs.shape[1:], int), []
        for axis in self.axes:
            cell, place = axis.locate(inputs[axis.input])
            cells = cells * axis.cells + cell
            places += [place.astype(self.kind)] if axis.is_variable else []
        return cells, places

    def results(self, coefficients: Array, places: list[Array], exact: Array) -> Array:
        """`coefficients` are by output and term, and then as the places are."""
        sums = (np.broadcast_to(horner(own, places, self.degree), exact.shape[1:]) for own in coefficients)
        return np.array(
            [column.decode(*pair) for column, *pair in zip(self.columns, sums, exact, strict=True)]
        )


@dataclass(frozen=True)
class Table:
    layout: Layout
    coefficients: Array  # By output, term and cell.
    is_exact: Array  # By cell. A search marks more as it finds bad calls.

    def outputs(self, rows: Rows) -> tuple[Array, Array]:
        cells, places = self.layout.locate(rows.inputs)
        values = self.layout.results(self.coefficients[:, :, cells], places, rows.outputs)
        declined = self.is_exact[cells] | np.isnan(values).any(axis=0)
        return np.where(declined, rows.outputs, values), declined

    def described(self) -> Json:
        layout = self.layout
        rows = self.coefficients.reshape(-1, layout.cells).T.tolist()
        return {
            "degree": layout.degree,
            "precision": "fp64" if layout.is_double else "fp32",
            "axes": [axis.described() for axis in layout.axes],
            "outputs": [
                {"transform": each.transform, "parameter": each.parameter, "limits": asdict(each.limits)}
                for each in layout.columns
            ],
            "cells": [[] if is_exact else row for row, is_exact in zip(rows, self.is_exact, strict=True)],
        }
