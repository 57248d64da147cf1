"""Finds jumps in thin samples. A network can pass through every sample and still misplace such a jump."""

from dataclasses import dataclass

import numpy as np

from .samples import Rows
from .values import Array

THIN_ROWS = 8192  # With more, samples lie closer to a jump than a network in fp16 can follow it.
MAX_INPUTS = 12  # With more, every sample is near the jump, and held-out errors show it.
SMOOTH_SPREAD = 10  # A smooth function's largest departure from its planes, over the upper quartile.


@dataclass(frozen=True)
class Jump:
    size: float
    beside: Rows  # The calls on its two sides.


def find_jumps(rows: Rows) -> dict[int, Jump]:
    """By output: where calls lie further off their neighbours' plane than curvature explains."""
    rows = rows[rows.typical]
    rows = rows[np.unique(rows.groups(), return_index=True)[1]]
    if len(rows) >= THIN_ROWS:
        return {}
    jumps = {}
    for index, values in enumerate(rows.outputs):
        finite = rows[np.isfinite(values)]
        misses = _distances_from_planes(finite.inputs, finite.outputs[index])
        # A plane passes about halfway up a jump.
        size = min(
            2 * (misses.max() - SMOOTH_SPREAD * np.quantile(misses, 0.75)), np.ptp(finite.outputs[index])
        )
        if size > 0:
            jumps[index] = Jump(float(size), finite[misses > 0.6 * misses.max()])
    return jumps


def _distances_from_planes(inputs: Array, outputs: Array) -> Array:
    from scipy.spatial import KDTree  # It is slow to load, and most samples are not thin.

    spans = np.ptp(inputs, axis=1)
    points = ((inputs - inputs.min(axis=1, keepdims=True))[spans > 0] / spans[spans > 0, None]).T
    count, dimensions = points.shape
    if not 0 < dimensions <= MAX_INPUTS:
        return np.zeros(count)
    near = KDTree(points).query(points, min(2 * dimensions + 5, count))[1][:, 1:]
    offsets = np.concatenate([np.ones((*near.shape, 1)), points[near] - points[:, None]], axis=2)
    return np.asarray(np.abs((np.linalg.pinv(offsets)[:, 0] * outputs[near]).sum(axis=1) - outputs))
