"""A copy is the code itself, so it often holds well beyond its samples: for other sizes, steps and seeds."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ..acceptance import model_load
from ..coverage import covered
from ..dataset import Dataset
from ..domain import Domain, Interval, declared_domain
from ..hunt import hunt
from ..job import Job
from ..limits import limits_of
from ..oracle import OracleError
from ..values import LARGEST_FLOAT, is_whole, round_to_type
from .copy import Copy
from .reach import without_tiny_inputs

FACTORS = (4, 1.25)


@dataclass(frozen=True)
class Stretch:
    copy: Copy
    dataset: Dataset
    worst: tuple[float, ...]


def stretch(job: Job, dataset: Dataset, copy: Copy, random: np.random.Generator) -> Stretch | None:
    """The widest domain on which the pragma's own budget is shown to hold. The modes stay as they are."""
    if not (job.oracle and job.recorded and job.bounds_every_call) or dataset.has_voids:
        return None
    job = replace(job, budget=min(job.budget, copy.routine["stated_budget"]))
    for factor in FACTORS:
        domain = stretched(dataset.domain, declared_domain(job), factor)
        if domain == dataset.domain:
            break
        with suppress(OracleError):  # The code may fail out there.
            wide = replace(dataset, domain=domain, sampled_box=dataset.domain, cover=None)
            wide = covered(job, without_tiny_inputs(job, wide, random)[0])
            freed = replace(copy, limits=limits_of(job, wide))
            if not wide.cover or model_load(job, wide, freed) > 1:
                continue
            if (catch := hunt(job, wide, freed, random)).load <= 1:
                return Stretch(freed, wide, catch.worst)
    return None


def stretched(domain: Domain, declared: Domain, factor: float) -> Domain:
    """Each end moves outwards by that factor, so no input changes its sign."""
    return tuple(_stretched(*spans, factor) for spans in zip(domain, declared, strict=True))


def _stretched(span: Interval, declared: Interval, factor: float) -> Interval:
    if span.unread or span.input.type == "bool":
        return span
    low = max(min(span.low * factor, span.low / factor), declared.low, -LARGEST_FLOAT)
    high = min(max(span.high * factor, span.high / factor), declared.high, LARGEST_FLOAT)
    if is_whole(span.input.type):
        low, high = math.ceil(low), math.floor(high)
    low, high = round_to_type(np.array([low, high], float), span.input.type).tolist()
    if not math.isfinite(high - low):
        return span
    return Interval(span.input, min(low, span.low), max(high, span.high))
