"""Finds inputs that are nearly equal. A result often hangs on their difference, which fp16 would lose."""

from dataclasses import replace

import numpy as np

from .formula import all_of, apply
from .job import Job
from .samples import Rows

MAX_CALLS = 8192
FEW_INPUTS = 12
# The spread of the difference, over that of either input. A few inputs' features are tried, and many are not.
CLOSE, CLOSE_AMONG_MANY = 0.15, 0.03
MAX_POLAR = 4  # Pairs.
CORRELATED = 0.7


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
    seams = tuple(apply("-", job.inputs[a].type == "float", (f"in{a}",), (f"in{b}",)) for a, b in pairs)
    job = replace(job, pairs=tuple(pairs), seams=(*job.seams, *seams))
    if not (least := _least_distance(job, samples[samples.typical & samples.usable])):
        return job
    # No sample is so close, so this joins the guard as a branch that none took.
    closer = all_of([apply("<", True, apply("abs", True, seam), least) for seam in seams])
    return replace(job, least_distance=least, branches=(*job.branches, closer))


def _least_distance(job: Job, rows: Rows) -> float:
    """An output such as a distance has a cone's tip where the pairs meet, which no network fits in
    relative terms. Its logarithm is smooth in their direction and in the logarithm of their distance."""
    if not 0 < len(job.pairs) <= MAX_POLAR or len(job.inputs) > FEW_INPUTS:
        return 0.0
    distances = np.abs([rows.inputs[a] - rows.inputs[b] for a, b in job.pairs]).max(axis=0)
    least = float(f"{0.6 * np.sort(distances)[min(3, len(distances) // 4000)]:.0e}")
    follows = (
        np.corrcoef(np.log(np.maximum(distances, least)), np.log(np.abs(values) + 1e-300))[0, 1]
        for values in rows.outputs
    )
    return (
        least
        if 1e-15 < least < distances.max() < 1e15 and any(each > CORRELATED for each in follows)
        else 0.0
    )
