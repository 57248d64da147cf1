"""A network with all that surrounds it, and its errors."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .cost import Design, network_cost
from .dataset import Dataset
from .encoding import Encoding
from .job import Job
from .measurements import guarded_cost, measurements
from .network import Network, emulate
from .overshoot import with_overshoot
from .samples import Rows, join
from .values import Array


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
    return guarded_cost(job, dataset, network_cost(design, encoding), doubted_share)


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
    """The candidate in its file format."""
    candidate = _with_overshoots(job, dataset, candidate)
    encoding, threshold = candidate.encoding, candidate.doubt_threshold
    logarithmic = {feature.input for feature in encoding.features if feature.transform == "log"}
    return measurements(
        job, dataset, candidate, candidate.network_cost, candidate.worst_found, logarithmic
    ) | {
        "features": [
            {
                member: getattr(feature, member)
                for member in ("input", "transform", "parameter", "center", "scale", "minus")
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
    }


def _floats(values: Array) -> Any:
    """Nested lists of the shortest decimals that name the same float32 numbers."""
    return values.astype(np.float32).astype(str).astype(np.float64).tolist()
