"""Ends that an output never passes, such as 0 and 1 for a probability."""

from dataclasses import dataclass

import numpy as np

from .dataset import Dataset
from .job import Job, Output
from .values import Array, arithmetic_of, overflowed, round_to_type

PLATEAU = 0.002  # The share of calls at an end, from which the code is taken to clamp there.
NEAR = 0.01  # Of the output's span.


@dataclass(frozen=True)
class Limits:
    low: float | None = None
    high: float | None = None

    def finish(self, output: Output, values: Array) -> Array:
        """As the program delivers them. NaN where the type cannot hold one, so that the call runs exactly."""
        values = overflowed(values.astype(arithmetic_of(output.type)).astype(np.float64), output.type)
        clamped = np.clip(
            values, -np.inf if self.low is None else self.low, np.inf if self.high is None else self.high
        )
        return np.where(np.isfinite(values), round_to_type(clamped, output.type), np.nan)


def limits_of(job: Job, dataset: Dataset) -> tuple[Limits, ...]:
    """The samples' own extremes would not do: other calls pass them by more than a tight budget."""
    if job.kept:
        return tuple(
            Limits(**each)
            for each in job.kept.get("limits") or [each["limits"] for each in job.kept["outputs"]]
        )
    found = []
    for output, values, (low, high) in zip(
        job.outputs, dataset.fit.outputs, dataset.output_ends, strict=True
    ):
        lower, upper = _upper_limit(-values, -high, -low), _upper_limit(values, low, high)
        found.append(
            Limits()
            if output.change_of is not None
            else Limits(None if lower is None else 0.0 - lower, upper)
        )
    return tuple(found)


def _upper_limit(values: Array, low: float, high: float) -> float | None:
    if np.mean(values == high) > PLATEAU:
        return high
    return next((end for end in (-1.0, 0.0, 1.0) if 0 <= end - high <= NEAR * (high - low)), None)
