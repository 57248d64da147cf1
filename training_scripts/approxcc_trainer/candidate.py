"""A network with all that surrounds it, and its errors."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .breakdown import breakdowns
from .cost import Design, fallback_cost, guard_cost, network_cost
from .dataset import Dataset, HeldOut
from .encoding import Encoding
from .job import Job, Output
from .metrics import EACH_WORST, METRICS, measure, tail
from .network import Network, emulate
from .overshoot import with_overshoot
from .samples import Rows, join
from .values import Array

WORST_CALLS = 5


@dataclass(frozen=True)
class Candidate:
    design: Design
    encoding: Encoding
    network: Network
    doubt_threshold: float | None = None  # For the network's last output.
    worst_found: tuple[float, ...] = ()  # Each output's largest error in a search for it, in its own metric.

    @property
    def network_cost(self) -> float:
        return network_cost(self.design, self.encoding)

    def results(self, inputs: Array) -> Array:
        """The network's outputs. Blocks of calls stay in the cache."""
        blocks = np.array_split(self.encoding.features_of(inputs), 1 + inputs.shape[1] // 4096, axis=1)
        return np.hstack([emulate(self.network, self.design.precision, block) for block in blocks])

    def outputs(self, rows: Rows, results: Array | None = None) -> tuple[Array, Array]:
        """What the program would compute for each call, and whether the call ran exactly."""
        results = self.results(rows.inputs) if results is None else results
        threshold = self.doubt_threshold
        doubted = np.zeros(len(rows), bool) if threshold is None else results[-1] > threshold
        doubted |= self.encoding.overshoots(results)
        return np.where(doubted, rows.outputs, self.encoding.decode(results)), doubted


def total_cost(job: Job, dataset: Dataset, design: Design, encoding: Encoding, doubted_share: float) -> float:
    exact_share = 1 - (1 - dataset.outside_share) * (1 - dataset.excluded_share) * (1 - doubted_share)
    return (
        network_cost(design, encoding)
        + guard_cost(dataset.exclusions)
        + fallback_cost(exact_share, job.exact_cost, job.deferred)
    )


def _with_overshoots(job: Job, dataset: Dataset, candidate: Candidate) -> Candidate:
    rows = join(dataset.fit, dataset.choose.rows)
    results = candidate.results(rows.inputs)
    answered = results[:, rows.usable & ~candidate.outputs(rows, results)[1]]
    wanted = job.shape.tests_overshoot if job.shape else [True] * len(job.outputs)
    decoders = (
        with_overshoot(decoder, part, job.budget) if is_wanted else decoder
        for (decoder, part), is_wanted in zip(candidate.encoding.parts(answered), wanted, strict=True)
    )
    return replace(candidate, encoding=replace(candidate.encoding, decoders=tuple(decoders)))


def describe(job: Job, dataset: Dataset, candidate: Candidate) -> dict[str, Any]:
    """The candidate in its file format. Nothing else reads the reporting samples' outputs."""
    candidate = _with_overshoots(job, dataset, candidate)
    encoding, rows = candidate.encoding, dataset.report.rows
    approximate, doubted = candidate.outputs(rows)
    share = float(doubted[rows.typical].mean())
    threshold, changes = candidate.doubt_threshold, [output.change_of for output in job.outputs]
    return {
        "domain": [
            {"input": span.input.name, "low": span.low, "high": span.high}
            | ({"values": list(span.values)} if span.values else {})
            | ({"unread": True} if span.unread else {})
            for span in dataset.domain
        ],
        "exclusions": [list(each) for each in dataset.exclusions],
        "change_of": changes if any(each is not None for each in changes) else None,
        "features": [
            {
                member: getattr(feature, member)
                for member in ("input", "transform", "parameter", "center", "scale")
            }
            for feature in encoding.features
        ],
        "activation": candidate.network.activation,
        "precision": candidate.design.precision,
        "layers": [
            {"weights": _floats(weights), "biases": _floats(biases)}
            for weights, biases in candidate.network.layers()
        ],
        "outputs": [
            {"name": decoder.output.name, "column": column, "classes": list(decoder.classes)}
            | {
                name: getattr(decoder, name)
                for name in ("transform", "parameter", "center", "scale", "low", "high")
            }
            | {
                "overshoot": decoder.overshoot
                and dict(zip(("below", "above"), decoder.overshoot, strict=True))
            }
            | {"bypass": _floats(candidate.network.bypass_weights()[column])}
            for decoder, column in zip(encoding.decoders, encoding.columns, strict=False)
        ],
        "doubt": None if threshold is None else {"column": encoding.columns[-1], "threshold": threshold},
        "exact_share": dataset.excluded_share + (1 - dataset.excluded_share) * share,
        # In place, since the model may later serve other launches than today's.
        "cost": round(
            total_cost(replace(job, deferred=False), dataset, candidate.design, encoding, share), 2
        ),
        "held_out_samples": int(np.count_nonzero(rows.typical)),
        "errors": [
            _errors(job, dataset.report, index, approximate[index], candidate.worst_found)
            | {"breakdown": breakdown}
            for index, breakdown in enumerate(breakdowns(job, dataset, encoding, approximate))
        ],
    }


def largest_error(job: Job, described: dict[str, Any]) -> tuple[Output, float]:
    """Of a candidate in its file format, the output with the largest error in its own metric."""
    pairs = zip(job.outputs, described["errors"], strict=True)
    errors = [(output, each["metrics"][output.metric]) for output, each in pairs]
    return max(
        ((output, math.inf if error is None else error) for output, error in errors), key=lambda pair: pair[1]
    )


def _errors(
    job: Job, report: HeldOut, index: int, approximate: Array, worst_found: tuple[float, ...]
) -> dict[str, Any]:
    output, exact = job.outputs[index], report.rows.outputs[index]
    figures = {}
    for metric in METRICS:
        counted = report.counted(metric, index)
        figures[metric] = measure(metric, exact[counted], approximate[counted], output.floor)
    written = report.counted("each", index)
    each = replace(output, metric="each").errors(exact, approximate)
    quantile, largest = tail(each[written], report.rows.typical[written])
    if worst_found and output.metric == "each":
        largest = max(largest, worst_found[index])
    elif worst_found and METRICS[output.metric].worst_case:
        figures[output.metric] = max(figures[output.metric], worst_found[index])
    figures["each"] = max(quantile, largest / EACH_WORST)
    errors = np.where(report.counted(output.metric, index), output.errors(exact, approximate), -1)
    distinct = np.unique(report.groups, return_index=True)[1]
    worst = [
        {
            "inputs": report.rows.inputs[:, call].tolist(),
            "exact": _finite(exact[call]),
            "approximate": _finite(approximate[call]),
        }
        for call in distinct[np.argsort(-errors[distinct], kind="stable")[:WORST_CALLS]]
    ]
    return {
        "output": output.name,
        "metrics": {metric: _finite(figure) for metric, figure in figures.items()},
        "tail": {"p999": _finite(quantile), "worst": _finite(largest), "floor": output.each_floor},
        "relative_step": output.step[0],
        "absolute_step": output.step[1],
        "worst": [] if job.recorded else worst,
    }


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _floats(values: Array) -> Any:
    """Nested lists of the shortest decimals that name the same float32 numbers."""
    return values.astype(np.float32).astype(str).astype(np.float64).tolist()
