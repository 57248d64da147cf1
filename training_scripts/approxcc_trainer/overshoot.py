"""Tells a network's own overshoot, which the clamp mends, from a result that really lies beyond the samples'."""

from dataclasses import replace

import numpy as np

from .encoding import Decoder
from .values import Array, is_whole

MARGIN = 1.5
LARGEST_INTEGER = 2.0**63


def with_overshoot(decoder: Decoder, results: Array) -> Decoder:
    """Allows somewhat more than in these calls. Further out, the clamp could be wrong by any amount."""
    low, high = decoder.low, decoder.high
    if decoder.classes or low is None or high is None or low == high:
        return decoder
    if decoder.output.type == "integer" and max(-low, high) >= LARGEST_INTEGER:
        return decoder
    values = decoder.unclamped(results)
    rounding = 0.5 if is_whole(decoder.output.type) else 0.0
    below, above = (
        max(MARGIN * float(distances[np.isfinite(distances)].max(initial=0)), rounding)
        for distances in (low - values.astype(np.float64), values.astype(np.float64) - high)
    )
    return replace(decoder, overshoot=(below, above)) if np.isfinite([low - below, high + above]).all() else decoder
