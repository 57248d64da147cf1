"""A copy is the code itself, so it often holds well beyond its samples: for other sizes, steps and seeds."""

import math
from collections.abc import Iterator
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

# For an end, and for one near zero: the least of many numbers from 0 up is often far under a profile's.
FACTORS = ((4, 4096), (4, 4), (1.25, 1.25))
NEAR_ZERO = 0.01  # Of the other end.
ALIKE = 0.25  # Ends of unlike sign that are so near in size get the same, for which one test is enough.
MOST_INPUTS_APART = 16  # With no more, each end may get the widest factor by itself.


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

    def on_new_calls(domain: Domain) -> Stretch | None:
        with suppress(OracleError):  # The code may fail out there.
            wide = replace(dataset, domain=domain, sampled_box=dataset.domain, cover=None)
            wide = covered(job, without_tiny_inputs(job, wide, random)[0])
            freed = replace(copy, limits=limits_of(job, wide))
            if wide.cover and model_load(job, wide, freed) <= 1:
                return Stretch(freed, wide, ())
        return None

    def domains() -> Iterator[Domain]:
        widest, wide, modest = (stretched(dataset.domain, declared_domain(job), *each) for each in FACTORS)
        yield from (widest, wide)
        if len(modest) <= MOST_INPUTS_APART and on_new_calls(modest):
            mixed = modest
            for index, goal in enumerate(widest):
                for ends in [("low", "high")] if goal.is_even else [("low",), ("high",)]:
                    span = replace(mixed[index], **{end: getattr(goal, end) for end in ends})
                    wider = (*mixed[:index], span, *mixed[index + 1 :])
                    mixed = wider if wider != mixed and on_new_calls(wider) else mixed
            yield mixed
        yield modest

    tried = [dataset.domain]
    for domain in domains():
        found = None if domain in tried else on_new_calls(domain)
        tried.append(domain)
        with suppress(OracleError):
            if found and (catch := hunt(job, found.dataset, found.copy, random)).load <= 1:
                return replace(found, worst=catch.worst)
    return None


def stretched(domain: Domain, declared: Domain, factor: float, towards_zero: float) -> Domain:
    """Each end moves outwards by a factor, so no input changes its sign."""
    return tuple(_stretched(*spans, factor, towards_zero) for spans in zip(domain, declared, strict=True))


def _stretched(span: Interval, declared: Interval, factor: float, towards_zero: float) -> Interval:
    if span.unread or span.input.type == "bool":
        return span
    least, most = sorted((abs(span.low), abs(span.high)))
    divisor = towards_zero if least < NEAR_ZERO * most else factor
    is_even = span.is_narrow and span.low < 0 < span.high and least >= ALIKE * most
    low, high = (-most, most) if is_even else (span.low, span.high)
    low = max(min(low * factor, low / divisor), declared.low, -LARGEST_FLOAT)
    high = min(max(high * factor, high / divisor), declared.high, LARGEST_FLOAT)
    if is_whole(span.input.type):
        low, high = math.ceil(low), math.floor(high)
    low, high = round_to_type(np.array([low, high], float), span.input.type).tolist()
    if not math.isfinite(high - low):
        return span
    return Interval(span.input, min(low, span.low), max(high, span.high))
