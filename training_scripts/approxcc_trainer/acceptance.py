"""Whether a candidate meets the budget, with the design's margin and room for chance."""

import math
from dataclasses import dataclass, replace

import numpy as np

from .candidate import Candidate
from .dataset import Dataset, HeldOut
from .doubt import MAX_EXACT_SHARE, thresholds
from .gauges import as_judged
from .job import Job, Output
from .metrics import FRESH_CALLS, METRICS, Signs, each_bound, measure, upper_bound
from .model import Model
from .values import Array

COVER_SLICES = 8
UNBOUNDED = 1e9  # Stands for an infinite load, so that loads can be divided.


@dataclass(frozen=True)
class Verdict:
    candidate: Candidate
    load: float
    doubted_share: float


def load(job: Job, held_out: HeldOut, approximate: Array, jumps: dict[int, float] | None = None) -> float:
    """The largest share of its allowance that an output's error may take. 1 or less is acceptable."""
    loads, approximate = [1 / UNBOUNDED], as_judged(job, held_out.rows, approximate)
    for index, (output, values) in enumerate(zip(job.outputs, approximate, strict=True)):
        exact, counted = held_out.rows.outputs[index], held_out.counted(output.metric, index)
        bound = _bound(output, held_out, exact, values, counted, (jumps or {}).get(index, 0.0))
        share = bound / (job.budget * METRICS[output.metric].margin)
        loads.append(share if share < UNBOUNDED else UNBOUNDED)
    return max(loads)


def _bound(
    output: Output, held_out: HeldOut, exact: Array, values: Array, counted: Array, jump: float
) -> float:
    if not counted.any():
        return 0.0
    groups = held_out.groups[counted]
    if output.metric == "each":
        return each_bound(output.errors(exact, values)[counted], held_out.rows.typical[counted], groups)
    others = output.errors(exact[~counted], values[~counted])
    likely = np.isfinite(others) & (held_out.depths[~counted] * FRESH_CALLS >= 1)
    signs = Signs(others.max(initial=0), others[likely].max(initial=0), jump)
    return upper_bound(output.metric, exact[counted], values[counted], output.floor, groups, signs)


def cover_load(job: Job, cover: HeldOut, approximate: Array) -> float:
    """Later calls may come from any part of the cover, so an average must hold on small outputs too."""
    loads = [load(job, cover, approximate)] if len(cover.rows) else [0.0]
    for output, exact, values in zip(job.outputs, cover.rows.outputs, approximate, strict=True):
        if not METRICS[output.metric].worst_case and len(exact) >= COVER_SLICES:
            parts = np.array_split(np.argsort(np.abs(exact)), COVER_SLICES)
            loads += [
                measure(output.metric, exact[part], values[part], output.floor) / job.budget for part in parts
            ]
    return min(max(loads), UNBOUNDED)


def model_load(job: Job, dataset: Dataset, model: Model) -> float:
    """On the choosing samples and the cover."""
    reached = load(job, dataset.choose, model.outputs(dataset.choose.rows)[0])
    if dataset.cover:
        reached = max(reached, cover_load(job, dataset.cover, model.outputs(dataset.cover.rows)[0]))
    return reached


def _exposed_jumps(dataset: Dataset, candidate: Candidate) -> dict[int, float]:
    """Each jump's size, less as the candidate doubts the calls beside it."""
    return {
        index: jump.size * math.sqrt(1 - candidate.outputs(jump.beside)[1].mean())
        for index, jump in dataset.jumps.items()
    }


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
        reached = load(job, choose, laxer.outputs(choose.rows, results)[0], _exposed_jumps(dataset, shipped))
        if dataset.cover:
            reached = max(reached, cover_load(job, dataset.cover, laxer.outputs(dataset.cover.rows)[0]))
        if reached <= 1:
            confirming = candidate.results(confirm.rows.inputs) if confirming is None else confirming
            reached = max(reached, load(job, confirm, laxer.outputs(confirm.rows, confirming)[0]))
        verdict = Verdict(shipped, reached, share)
    return verdict
