"""What the trainer is asked to do."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .formula import Formula
from .metrics import METRICS, call_errors
from .values import TYPES, Array

FORMAT_VERSION = 1
MAX_VALUES = 64  # Outputs, and a network's inputs.
MAX_INPUTS = 128


class JobError(Exception):
    """The job or its samples cannot be used. The text is for the user."""


@dataclass(frozen=True)
class Range:
    low: float
    high: float
    log: bool = False


@dataclass(frozen=True)
class Input:
    name: str
    type: str = "float"
    range: Range | None = None


@dataclass(frozen=True)
class Output:
    name: str
    column: str
    type: str = "float"
    metric: str = "each"
    # These follow from the samples.
    floor: float = 0.0  # For the other relative metrics.
    each_floor: float = 0.0
    step: tuple[float, float] = (0.0, 0.0)  # Its own rounding, which `each` leaves out.
    change_of: int | None = None  # The input that is taken off it before it is fitted or measured.
    whole_floor: float = 0.0  # With `change_of`, the floor of the output itself.

    @property
    def own_floor(self) -> float:
        return self.each_floor if self.metric == "each" else self.floor

    def errors(self, exact: Array, approximate: Array) -> Array:
        """Each call's, in the output's own metric."""
        return call_errors(self.metric, exact, approximate, self.own_floor, self.step)


@dataclass(frozen=True)
class Shape:
    """All of a network that is code in a program, and not data."""

    depth: int
    width: int
    activation: str
    precision: str
    features: tuple[tuple[int, str, float, int | None], ...]  # Input, transform, parameter and `minus`.
    outputs: tuple[tuple[str, int], ...]  # Each one's transform and count of classes.
    doubt: bool
    tests_overshoot: tuple[bool, ...]  # For each output.


@dataclass(frozen=True)
class Job:
    name: str
    samples: Path
    inputs: tuple[Input, ...]
    outputs: tuple[Output, ...]
    budget: float
    floor: float | None = None
    seed: int = 0
    boundary_rows: int = 0
    recorded: bool = True  # The samples are the user's data, which the result must not quote.
    exact_cost: float | None = None
    pace: float = 1.0  # The time on the target of what costs 1.
    force: bool = False
    oracle: tuple[str, ...] | None = None
    deferred: bool = False
    tuning: bool = False
    max_cost: float = math.inf
    shape: Shape | None = None
    # Where the region's code may do something that even samples miss.
    constants: tuple[float, ...] = ()
    branches: tuple[Formula, ...] = ()
    seams: tuple[Formula, ...] = ()
    technique: str = "network"
    has_rival: bool = False  # Another technique meets the budget at `max_cost`.
    kept: dict[str, Any] | None = None  # A model in its file format. Only its shape is tried.
    routine: dict[str, Any] | None = None
    pairs: tuple[tuple[int, int], ...] = ()  # Inputs that are nearly equal in the samples.
    least_distance: float = 0.0  # Set if an output grows with the distance between those pairs.

    @property
    def bounds_every_call(self) -> bool:
        return any(METRICS[output.metric].worst_case for output in self.outputs)

    def __post_init__(self) -> None:
        most_inputs = MAX_VALUES if self.technique == "network" else MAX_INPUTS
        _require(0 < len(self.inputs) <= most_inputs, f"a job needs 1 to {most_inputs} inputs")
        _require(0 < len(self.outputs) <= MAX_VALUES, f"a job needs 1 to {MAX_VALUES} outputs")
        _require(0 < self.budget < math.inf, f"the budget must be above 0, but is {self.budget}")
        _require(0 <= (self.floor or 0) < math.inf, f"the floor must be 0 or more, but is {self.floor}")
        _require(self.max_cost >= 0, f"max_cost must be 0 or more, but is {self.max_cost}")
        _require(self.seed >= 0 and self.boundary_rows >= 0, "the seed and boundary_rows must be 0 or more")
        for given in self.inputs:
            _require(given.type in TYPES, f"input '{given.name}' has the unknown type '{given.type}'")
            if span := given.range:
                _require(
                    -math.inf < span.low <= span.high < math.inf, f"the range of '{given.name}' is empty"
                )
                _require(not span.log or span.low > 0, f"the log range of '{given.name}' must lie above 0")
        for output in self.outputs:
            _require(output.type in TYPES, f"output '{output.name}' has the unknown type '{output.type}'")
            _require(
                output.metric in METRICS, f"output '{output.name}' has the unknown metric '{output.metric}'"
            )


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise JobError(message)


def read_job(path: Path) -> Job:
    try:
        return _parse(json.loads(path.read_text(encoding="utf-8")), path.parent)
    except KeyError as error:
        raise JobError(f"{path}: the member {error} is missing") from error
    except (OSError, ValueError, TypeError, AttributeError, JobError) as error:
        raise JobError(f"{path}: {error}") from error


def _parse(job: dict[str, Any], folder: Path) -> Job:
    _require(job["version"] <= FORMAT_VERSION, f"version {job['version']} is newer than this trainer")
    technique = job.get("technique", "network")
    return Job(
        name=str(job["name"]),
        samples=folder / job["samples"],
        inputs=tuple(
            Input(each["name"], each["type"], _parse_range(each.get("range"))) for each in job["inputs"]
        ),
        outputs=tuple(
            Output(each["name"], each["column"], each["type"], each["metric"]) for each in job["outputs"]
        ),
        budget=float(job["budget"]),
        floor=None if job.get("floor") is None else float(job["floor"]),
        seed=int(job.get("seed", 0)),
        boundary_rows=int(job.get("boundary_rows", 0)),
        recorded=bool(job.get("recorded", True)),
        pace=float(job.get("pace", 1)),
        exact_cost=None if job.get("exact_cost") is None else float(job["exact_cost"]),
        force=bool(job.get("force", False)),
        oracle=tuple(job["oracle"]) if job.get("oracle") else None,
        deferred=bool(job.get("deferred", False)),
        shape=parse_shape(job["shape"]) if job.get("shape") and technique == "network" else None,
        technique=technique,
        has_rival=bool(job.get("has_rival", False)),
        kept=job.get("shape"),
        routine=job.get("math"),
        constants=tuple(map(float, job.get("constants", ()))),
        branches=tuple(map(tuple, job.get("branches", ()))),
        seams=tuple(map(tuple, job.get("seams", ()))),
        tuning=bool(job.get("tuning", False)),
        max_cost=math.inf if job.get("max_cost") is None else float(job["max_cost"]),
    )


def parse_shape(model: dict[str, Any]) -> Shape:
    depth = len(model["layers"]) - 1
    return Shape(
        depth=depth,
        width=len(model["layers"][0]["biases"]) if depth else 0,
        activation=model["activation"],
        precision=model["precision"],
        features=tuple(
            (each["input"], each["transform"], each["parameter"], each.get("minus"))
            for each in model["features"]
        ),
        outputs=tuple((each["transform"], len(each["classes"])) for each in model["outputs"]),
        doubt=model.get("doubt") is not None,
        tests_overshoot=tuple(each.get("overshoot") is not None for each in model["outputs"]),
    )


def _parse_range(span: dict[str, Any] | None) -> Range | None:
    return Range(float(span["low"]), float(span["high"]), bool(span.get("log", False))) if span else None
