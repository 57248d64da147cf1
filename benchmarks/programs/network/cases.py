"""Candidates with seeded random weights, the code that approxcc makes of them, and an fp64 reference."""

import itertools
import json
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from harness.tools import approxcc_path, run
from programs.references import Array

Json = dict[str, Any]

CONVERSIONS = {"bool": "static_cast<bool>", "integer": "static_cast<long long>", "double": ""}
MODELS_START = """#include <approxcc/network.h>
// A cast would flush subnormal inputs to zero under --use_fast_math.
__device__ __forceinline__ float toFloat(double x) {
  float y;
  asm("cvt.rn.f32.f64 %0, %1;" : "=f"(y) : "d"(x));
  return y;
}
__device__ __forceinline__ float toFloat(float x) { return x; }
"""
INPUT_TRANSFORMS: dict[str, Callable[[Array, float], Array]] = {
    "linear": lambda x, _: x,
    "log": lambda x, _: np.log2(x),
    "asinh": lambda x, p: np.arcsinh(x / p),
    "sqrt": lambda x, _: np.sqrt(x),
    "equals": lambda x, p: 1.0 * np.isclose(x, p),
}
OUTPUT_TRANSFORMS: dict[str, Callable[[Array, float], Array]] = {
    "linear": lambda t, _: t,
    "log": lambda t, p: p * np.exp2(t),
    "asinh": lambda t, p: p * np.sinh(t),
}
ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "relu": lambda z: np.maximum(z, 0),
    "square": lambda z: np.maximum(z, 0) ** 2,
    "tanh": np.tanh,
    "cubic": lambda z: 1.5 * np.clip(z, -1, 1) - 0.5 * np.clip(z, -1, 1) ** 3,
}


@dataclass(frozen=True)
class In:
    type: str = "float"
    low: float = 0.5
    high: float = 2.0
    transform: str = "linear"
    parameter: float = 0
    values: tuple[float, ...] = ()


@dataclass(frozen=True)
class Out:
    type: str = "float"
    transform: str = "linear"
    parameter: float = 0
    center: float = 0.25
    scale: float = 1.5
    bypass: bool = False
    low: float | None = None
    high: float | None = None
    classes: tuple[int, ...] = ()


@dataclass
class Case:
    name: str
    depth: int
    width: int
    activation: str = "relu"
    precision: str = "half"
    inputs: tuple[In, ...] = (In(),) * 4
    outputs: tuple[Out, ...] = (Out(),)
    doubt: bool = False
    per_thread: bool = True
    gain: float = 1.2
    candidate: Json = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.candidate = random_candidate(self, self.generator())

    def generator(self) -> np.random.Generator:
        return np.random.default_rng(zlib.crc32(self.name.encode()))

    def drive(self, directory: Path, command: str, argument: object) -> bytes:
        path = directory / f"{self.name}.json"
        types = {"inputs": [i.type for i in self.inputs], "outputs": [o.type for o in self.outputs]}
        path.write_text(
            json.dumps({**types, "exact_cost": 1e9 * self.per_thread, "candidate": self.candidate})
        )
        return bytes(
            run([approxcc_path().with_name("network_driver"), command, path, argument], text=False).stdout
        )

    def code(self, directory: Path) -> str:
        """The generated model, and `NAME::Call`, which calls it on arrays."""
        arguments = (f"{CONVERSIONS.get(i.type, 'toFloat')}(in[{k}])" for k, i in enumerate(self.inputs))
        stores = (f"out[{k}] = static_cast<T>(call.out{k});" for k in range(len(self.outputs)))
        return f"""{self.drive(directory, "code", self.name).decode()}
namespace {self.name} {{
struct Call {{
  static constexpr int kInputs = {len(self.inputs)}, kOutputs = {len(self.outputs)};
  static const char* name() {{ return "{self.name}"; }}
  template <class T> static __device__ __forceinline__ bool run(const T* in, T* out) {{
    if (const auto call = approximate({", ".join(arguments)})) {{ {" ".join(stores)} return true; }}
    return false;
  }}
}};
}}
"""

    def emulate(self, directory: Path, rows: Array) -> Array:
        """For each row: whether it is approximated, then its outputs."""
        path = directory / f"{self.name}.rows"
        rows.tofile(path)
        return np.frombuffer(self.drive(directory, "evaluate", path)).reshape(len(rows), -1)

    def sample(self, count: int) -> Array:
        """Rows in the domain, the first two at its ends. Each value is one that its type holds."""
        generator, columns = self.generator(), []
        for spec in self.inputs:
            x = (
                generator.choice(spec.values, count)
                if spec.values
                else generator.uniform(spec.low, spec.high, count)
            )
            x[:2] = spec.low, spec.high
            columns.append(round_to(spec.type, x))
        return np.stack(columns, axis=1)

    def reference(self, rows: Array) -> tuple[Array, Array]:
        """The outputs in fp64, not rounded to their types, and the last layer."""
        candidate = self.candidate
        features = np.zeros((len(rows), len(candidate["features"])))
        for k, f in enumerate(candidate["features"]):
            t = INPUT_TRANSFORMS[f["transform"]](rows[:, f["input"]], f["parameter"])
            features[:, k] = (t - f["center"]) * f["scale"]
        values = features
        for layer in candidate["layers"]:
            columns = values @ np.array(layer["weights"]).T + layer["biases"]
            values = ACTIVATIONS[self.activation](columns)
        return np.stack([read_out(o, features, columns) for o in candidate["outputs"]], axis=1), columns


def round_to(type_name: str, values: Array | float) -> Any:
    x = np.asarray(values, float)
    if type_name == "bfloat16":
        fraction, exponent = np.frexp(x)
        return np.ldexp(np.rint(fraction * 256) / 256, exponent)
    if type_name in ("bool", "integer"):
        return np.rint(x)
    return x.astype({"half": np.float16, "float": np.float32, "double": np.float64}[type_name]).astype(float)


def read_out(output: Json, features: Array, columns: Array) -> Any:
    first = output["column"]
    if output["classes"]:
        return np.array(output["classes"], float)[
            columns[:, first : first + len(output["classes"])].argmax(axis=1)
        ]
    u = columns[:, first] + (features @ output["bypass"] if output["bypass"] else 0)
    y = OUTPUT_TRANSFORMS[output["transform"]](u * output["scale"] + output["center"], output["parameter"])
    low, high = output["low"], output["high"]
    return np.clip(y, -np.inf if low is None else low, np.inf if high is None else high)


def feature_of(index: int, spec: In) -> Json:
    ends = INPUT_TRANSFORMS[spec.transform](np.array([spec.low, spec.high], float), spec.parameter)
    low, high = (0, 1) if spec.transform == "equals" else ends
    scaling = {"center": (low + high) / 2, "scale": 2 / (high - low)}
    return {"input": index, "transform": spec.transform, "parameter": spec.parameter, **scaling}


def random_candidate(case: Case, generator: np.random.Generator) -> Json:
    def normal(deviation: float, *shape: int) -> Any:
        return (deviation * generator.standard_normal(shape)).astype(np.float32).tolist()

    features = [feature_of(k, spec) for k, spec in enumerate(case.inputs) if spec.low != spec.high]
    outputs, columns = [], 0
    for k, spec in enumerate(case.outputs):
        bypass = normal(0.3, len(features)) if spec.bypass else []
        outputs.append({**vars(spec), "name": f"y{k}", "column": columns, "bypass": bypass})
        columns += len(spec.classes) or 1
    sizes = [len(features), *[case.width] * case.depth, columns + case.doubt]
    return {
        "domain": [
            {"input": f"x{k}", "low": i.low, "high": i.high, "values": i.values}
            for k, i in enumerate(case.inputs)
        ],
        "features": features,
        "activation": case.activation,
        "precision": case.precision,
        "layers": [
            {"weights": normal(case.gain / max(k, 1) ** 0.5, n, k), "biases": normal(0.2, n)}
            for k, n in itertools.pairwise(sizes)
        ],
        "outputs": outputs,
        "doubt": {"column": columns, "threshold": 0.1} if case.doubt else None,
        "exact_share": 0,
        "cost": 1,
        "held_out_samples": 0,
        "errors": [{"output": o["name"], "metrics": {}, "worst": []} for o in outputs],
    }


def write_models(directory: Path, cases: Sequence[Case]) -> None:
    """Writes models.h, in which MODELS lists each case's Call."""
    directory.mkdir(parents=True, exist_ok=True)
    calls = ", ".join(f"{case.name}::Call" for case in cases)
    code = "".join(case.code(directory) for case in cases)
    (directory / "models.h").write_text(f"{MODELS_START}{code}#define MODELS {calls}\n")
