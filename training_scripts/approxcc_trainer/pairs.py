"""Finds inputs that are nearly equal. A result often hangs on their difference, which fp16 would lose."""

from dataclasses import replace

import numpy as np

from .formula import apply
from .job import Job
from .samples import Rows

MAX_CALLS = 8192
FEW_INPUTS = 12
# The spread of the difference, over that of either input. A few inputs' features are tried, and many are not.
CLOSE, CLOSE_AMONG_MANY = 0.15, 0.03


def with_pairs(job: Job, samples: Rows) -> Job:
    """Pairs an input with the earlier one that it follows most closely. Trouble may lie where they meet."""
    inputs = samples.inputs[:, samples.typical & np.isfinite(samples.inputs).all(axis=0)][:, :MAX_CALLS]
    if not job.recorded or not inputs.size:
        return job
    pairs, limit = [], CLOSE if len(inputs) <= FEW_INPUTS else CLOSE_AMONG_MANY
    for index, given in enumerate(job.inputs):
        shares = {
            other: np.std(inputs[index] - inputs[other]) / np.std(inputs[index])
            for other in range(index)
            if job.inputs[other].type == given.type and given.type in ("float", "double")
        }
        if close := [other for other, share in shares.items() if 0 < share < limit]:
            pairs.append((index, min(close, key=shares.__getitem__)))
    seams = (apply("-", job.inputs[a].type == "float", (f"in{a}",), (f"in{b}",)) for a, b in pairs)
    return replace(job, pairs=tuple(pairs), seams=(*job.seams, *seams))
