"""Keeps from the network the calls that take a branch which next to no sample took."""

import numpy as np

from .domain import Domain
from .formula import Formula, holds, may_hold
from .job import Job
from .samples import Rows

FEW_CALLS = 8
FEW_SHARE = 5e-4


def untaken_branches(job: Job, domain: Domain, rows: Rows) -> list[Formula]:
    typical = rows.inputs[:, rows.typical]
    box = [span.ends for span in domain]
    untaken: list[Formula] = []
    for branch in job.branches:  # The shortest come first, and a longer one often holds one as a part.
        if any(_is_part(known, branch) for known in untaken) or not may_hold(branch, box):
            continue
        count = np.count_nonzero(holds(branch, typical))
        if count < FEW_CALLS and count <= FEW_SHARE * typical.shape[1]:
            untaken.append(branch)
    return untaken


def _is_part(condition: Formula, branch: Formula) -> bool:
    """Whether the branch is the condition, and something else too."""
    size = len(condition)
    return branch[-1] == "minf" and condition == branch[-1 - size : -1]
