"""Finds jumps in thin samples. A network can pass through every sample and still misplace such a jump."""

import numpy as np
from scipy.spatial import KDTree

from .samples import Rows
from .values import Array

THIN_ROWS = 8192  # With more, samples lie closer to a jump than a network in fp16 can follow it.
MAX_INPUTS = 12  # With more, every sample is near the jump, and held-out errors show it.
SMOOTH_SPREAD = 10  # A smooth function's largest departure from its planes, over the upper quartile.


def largest_jumps(rows: Rows) -> Array:
    """For each output, how far a call lies off its neighbours' plane beyond what curvature explains."""
    rows = rows[np.unique(rows.groups(), return_index=True)[1]]
    if len(rows) >= THIN_ROWS:
        return np.zeros(len(rows.outputs))
    return np.array([_jump(rows.inputs[:, np.isfinite(y)], y[np.isfinite(y)]) for y in rows.outputs])


def _jump(inputs: Array, outputs: Array) -> float:
    spans = np.ptp(inputs, axis=1)
    points = ((inputs - inputs.min(axis=1, keepdims=True))[spans > 0] / spans[spans > 0, None]).T
    count, dimensions = points.shape
    if not 0 < dimensions <= MAX_INPUTS:
        return 0.0
    near = KDTree(points).query(points, min(2 * dimensions + 5, count))[1][:, 1:]
    offsets = np.concatenate([np.ones((*near.shape, 1)), points[near] - points[:, None]], axis=2)
    misses = np.abs((np.linalg.pinv(offsets)[:, 0] * outputs[near]).sum(axis=1) - outputs)
    excess = misses.max() - SMOOTH_SPREAD * np.quantile(misses, 0.75)
    return float(np.clip(2 * excess, 0, np.ptp(outputs)))  # The plane passes about halfway up a jump.
