"""Tells a network's own overshoot, which the clamp mends, from a result that lies beyond the samples'."""

from dataclasses import replace

import numpy as np

from .encoding import Decoder
from .values import Array, is_whole

MARGIN = 1.5
HARMLESS = 0.25  # Of the budget.
LARGEST_INTEGER = 2.0**63


def with_overshoot(decoder: Decoder, results: Array, budget: float) -> Decoder:
    """Allows somewhat more than in these calls. Further out, the clamp could be wrong by any amount."""
    low, high = decoder.low, decoder.high
    if decoder.classes or low is None or high is None or low == high:
        return decoder
    if decoder.output.type == "integer" and max(-low, high) >= LARGEST_INTEGER:
        return decoder
    values = decoder.unclamped(results).astype(np.float64)
    below, above = (
        max(MARGIN * float(beyond[np.isfinite(beyond)].max(initial=0)), _harmless(decoder, end, budget))
        for end, beyond in ((low, low - values), (high, values - high))
    )
    return (
        replace(decoder, overshoot=(below, above))
        if np.isfinite([low - below, high + above]).all()
        else decoder
    )


def _harmless(decoder: Decoder, end: float, budget: float) -> float:
    """A distance beyond the end that the budget, or rounding to a whole number, forgives."""
    unit = {"max_abs": 1.0, "mismatch": 0.0}.get(decoder.output.metric, abs(end))
    return max(HARMLESS * budget * unit, 0.5 if is_whole(decoder.output.type) else 0.0)
