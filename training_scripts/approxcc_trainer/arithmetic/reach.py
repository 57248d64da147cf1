"""For which inputs a copy holds: none too small for float, and perhaps all that float has."""

from dataclasses import replace

import numpy as np

from ..dataset import Dataset
from ..formula import all_of, apply
from ..job import Job
from ..limits import Limits
from ..metrics import measure
from ..placing import settled
from ..samples import Rows
from ..values import Array
from .copy import Copy

TINY_SHARE = 1e-9  # Of an input's largest size. A product of four such numbers is still a normal float.
TINY = 1e-30
SCALES = 10.0 ** np.array([-9, -6, -4, -2, -1, 0, 1, 2, 4, 6, 9])
CALLS_PER_SCALE = 128
ROOM = 0.1


def without_tiny_inputs(job: Job, dataset: Dataset, random: np.random.Generator) -> tuple[Dataset, Array]:
    """Excludes doubles far nearer to 0 than any sample. Also gives calls at the nearest that are left."""
    exclusions, calls = [], [np.empty((len(job.inputs), 0))]
    for index, (span, column) in enumerate(
        zip(dataset.domain, dataset.fit.inputs[:, dataset.fit.typical], strict=True)
    ):
        if span.input.type != "double" or span.values or span.low == span.high:
            continue
        if dataset.sampled_box and not dataset.sampled_box[index].values:
            continue  # It had its exclusion before the domain was stretched.
        least = TINY_SHARE * max(-span.low, span.high) if span.low <= 0 <= span.high else TINY
        least = float(f"{min(least, np.abs(column[column != 0]).min(initial=np.inf) / 4):.0e}")
        if span.low < least and -least < span.high:
            size = apply("abs", False, (f"in{index}",))
            exclusions.append(all_of([apply("<", False, 0, size), apply("<", False, size, least)]))
            calls.append(random.choice(dataset.fit.inputs, 32, axis=1))
            calls[-1][index] = random.choice([-least, 0, least], 32)
    if not exclusions:
        return dataset, calls[0]
    return replace(dataset.excluding(exclusions), excluded_share=dataset.excluded_share), settled(
        dataset.domain, np.hstack(calls)
    )


def free_inputs(job: Job, dataset: Dataset) -> list[int]:
    """Those that might do without a guard: the code has no double, and the budget bounds no single call."""
    has_double = any("f" in letters or "t" in letters for letters in (job.routine or {})["sites"])
    if job.bounds_every_call or has_double or any(span.unread for span in dataset.domain):
        return []
    return [
        index
        for index, span in enumerate(dataset.domain)
        if span.input.type == "float" and not span.input.range
    ]


def holds_at_any_scale(copy: Copy, dataset: Dataset, free: list[int], random: np.random.Generator) -> bool:
    """Whether the metric is well within the budget on the samples scaled, mirrored and shuffled."""
    job, families = copy.job, []
    for scale in SCALES:
        for kind in ("scaled", "mirrored", "shuffled", "uneven"):
            inputs = random.choice(dataset.fit.inputs, CALLS_PER_SCALE, axis=1)
            own = inputs[free] if kind in ("scaled", "mirrored") else random.permuted(inputs[free], axis=1)
            is_scaled = random.random((len(free), 1)) < (0.5 if kind == "uneven" else 1)
            inputs[free] = (own * np.where(is_scaled, -scale if kind == "mirrored" else scale, 1)).astype(
                np.float32
            )
            families.append(inputs)
    inputs = np.hstack(families)
    unknown = Rows(
        inputs, np.full((len(job.outputs), inputs.shape[1]), np.nan), np.ones(inputs.shape[1], bool)
    )
    copy = replace(copy, limits=(Limits(),) * len(job.outputs))
    exact = replace(copy, modes="w" * len(copy.modes)).outputs(unknown)[0]
    given = copy.outputs(replace(unknown, outputs=exact))[0]
    return all(
        measure(output.metric, *pair, output.floor) <= ROOM * job.budget
        for output, wanted, values in zip(job.outputs, exact, given, strict=True)
        for pair in zip(np.split(wanted, len(families)), np.split(values, len(families)), strict=True)
    )
