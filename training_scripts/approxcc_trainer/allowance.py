"""The error that one call may have, as a guide for a search. The metric itself judges the result."""

import numpy as np

from .dataset import Dataset
from .job import Job
from .metrics import METRICS
from .values import Array

# Of the budget. An average is well under the largest errors.
SHARES = {"each": 0.75, "max_rel": 0.6, "max_abs": 0.6, "p99_rel": 0.9}
SHARE_OF_AVERAGE = 1.5


class Allowance:
    def __init__(self, job: Job, dataset: Dataset) -> None:
        self._job = job
        self._sizes = []
        for output, values in zip(job.outputs, dataset.fit.outputs, strict=True):
            sizes = np.abs(values[np.isfinite(values) & dataset.fit.typical])
            unit, power = sizes.max() or 1.0, min(METRICS[output.metric].power, 2)
            self._sizes.append(
                1.0 if output.metric == "max_abs" else unit * np.mean((sizes / unit) ** power) ** (1 / power)
            )
        self.slack = 1.0

    def of(self, index: int, exact: Array) -> Array:
        """As a distance from each exact value of that output."""
        output = self._job.outputs[index]
        size = (
            np.maximum(np.abs(exact), output.own_floor)
            if METRICS[output.metric].relative
            else self._sizes[index]
        )
        rounding = np.maximum(output.step[0] * np.abs(exact), output.step[1]) * (output.metric == "each")
        return np.asarray(
            self.slack * SHARES.get(output.metric, SHARE_OF_AVERAGE) * self._job.budget * size + rounding
        )
