"""Whether a candidate meets the budget, with the design's margin and room for chance."""

from dataclasses import dataclass, replace

from .candidate import Candidate
from .dataset import Dataset, HeldOut
from .doubt import MAX_EXACT_SHARE, thresholds
from .job import Job
from .metrics import METRICS, call_errors, upper_bound
from .values import Array

UNBOUNDED = 1e9  # Stands for an infinite load, so that loads can be divided.


@dataclass(frozen=True)
class Verdict:
    candidate: Candidate
    load: float
    doubted_share: float


def load(job: Job, held_out: HeldOut, approximate: Array) -> float:
    """The largest share of its allowance that an output's error may take. 1 or less is acceptable."""
    loads = [1 / UNBOUNDED]
    for index, (output, values) in enumerate(zip(job.outputs, approximate, strict=True)):
        exact, counted = held_out.rows.outputs[index], held_out.counted(output.metric, index)
        seen = call_errors(output.metric, exact[~counted], values[~counted], job.floor).max(initial=0)
        groups = held_out.groups[counted]
        jump = 0.0 if held_out.jumps is None else float(held_out.jumps[index])
        bound = upper_bound(output.metric, exact[counted], values[counted], job.floor, groups, seen, jump)
        share = bound / (job.budget * METRICS[output.metric].margin)
        loads.append(share if share < UNBOUNDED else UNBOUNDED)
    return max(loads)


def judge(job: Job, dataset: Dataset, candidate: Candidate) -> Verdict:
    """Gives a candidate with a doubt output the least doubt that will do."""
    choose, confirm = dataset.choose, dataset.confirm
    results, confirming = candidate.results(choose.rows.inputs), None
    pairs = thresholds(candidate, dataset.fit) if candidate.encoding.doubt else [(None, None)]
    verdict = Verdict(replace(candidate, doubt_threshold=pairs[0][0]), UNBOUNDED, 0.0)
    for pair in pairs:
        shipped, laxer = (replace(candidate, doubt_threshold=threshold) for threshold in pair)
        share = float(shipped.outputs(choose.rows, results)[1][choose.rows.typical].mean())
        if share > MAX_EXACT_SHARE or verdict.load <= 1:
            break
        reached = load(job, choose, laxer.outputs(choose.rows, results)[0])
        if reached <= 1:
            confirming = candidate.results(confirm.rows.inputs) if confirming is None else confirming
            reached = max(reached, load(job, confirm, laxer.outputs(confirm.rows, confirming)[0]))
        verdict = Verdict(shipped, reached, share)
    return verdict
