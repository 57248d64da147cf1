"""Makes jobs for the tests, and evaluates candidates from docs/internals/formats.md alone, in fp64."""

import os
from contextlib import closing
from pathlib import Path

import numpy as np

from approxcc_trainer.job import Input, Job, Output
from approxcc_trainer.progress import Progress
from approxcc_trainer.result import train
from approxcc_trainer.workers import Workers

ROOT = Path(__file__).resolve().parents[2]
ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT / "training_scripts")}


def uniform(inputs, rows, seed=0):
    return np.random.default_rng(seed).uniform(-1, 1, (inputs, rows)).astype(np.float32).astype(float)


def wave(x):
    return np.sin(2 * x[0]) * np.cos(x[1]) + 2


def save(path, columns):
    np.save(path, np.rec.fromarrays(list(columns.values()), dtype=[(name, "<f8") for name in columns]))
    return path


def make_job(folder, x, y, budget=0.01, metric="l2", output_type="float", inputs=None, **options):
    y = np.atleast_2d(y)
    inputs = inputs or tuple(Input(f"in[i + {index}]") for index in range(len(x)))
    outputs = tuple(Output(f"y{index}", f"y{index}", output_type, metric) for index in range(len(y)))
    names = [each.name for each in inputs + outputs]
    samples = save(folder / "samples.npy", dict(zip(names, [*x, *y], strict=True)))
    return Job("region", samples, inputs, outputs, budget, **options)


def fit(job, workers=1):
    with closing(Progress(job.name)) as progress:
        return train(job, Workers(workers), progress)


def chosen(result):
    assert result["outcome"] == "approximated", result["reason"]
    return result["candidates"][result["choice"]]


FEATURES = {
    "linear": lambda x, _: x,
    "log": lambda x, _: np.log2(x),
    "sqrt": lambda x, _: np.sqrt(x),
    "asinh": lambda x, parameter: np.arcsinh(x / parameter),
    "equals": lambda x, parameter: 1.0 * (x == parameter),
}
RESULTS = {
    "linear": lambda t, _: t,
    "log": lambda t, parameter: parameter * 2**t,
    "asinh": lambda t, parameter: parameter * np.sinh(t),
}
ACTIVATIONS = {
    "relu": lambda z: z * (z > 0),
    "tanh": np.tanh,
    "square": lambda z: np.where(z > 0, z * z, 0),
    "cubic": lambda z: np.where(np.abs(z) < 1, (3 * z - z**3) / 2, np.sign(z)),
}


def evaluate(candidate, x, exact):
    """The outputs, with `exact` standing in on the exact path, and which calls took that path."""
    taken = np.zeros(x.shape[1], bool)
    for column, span in zip(x, candidate["domain"], strict=True):
        taken |= (column < span["low"]) | (column > span["high"])
        taken |= ~np.isin(column, span["values"]) if "values" in span else False
    values = features = np.array(
        [
            (FEATURES[each["transform"]](x[each["input"]], each["parameter"]) - each["center"])
            * each["scale"]
            for each in candidate["features"]
        ]
    )
    for layer in candidate["layers"]:
        sums = np.array(layer["weights"]) @ values + np.array(layer["biases"])[:, None]
        values = ACTIVATIONS[candidate["activation"]](sums)
    if doubt := candidate["doubt"]:
        taken |= sums[doubt["column"]] > doubt["threshold"]
    results = []
    for output in candidate["outputs"]:
        y = _output(output, sums, features)
        low = -np.inf if output["low"] is None else output["low"]
        high = np.inf if output["high"] is None else output["high"]
        if overshoot := output.get("overshoot"):
            taken |= (y < low - overshoot["below"]) | (y > high + overshoot["above"])
        results.append(np.clip(y, low, high))
    return np.where(taken, exact, results), taken


def _output(output, sums, features):
    if classes := output["classes"]:
        return np.array(classes)[sums[output["column"] :][: len(classes)].argmax(axis=0)]
    u = sums[output["column"]] + (np.array(output["bypass"]) @ features if output["bypass"] else 0)
    return RESULTS[output["transform"]](u * output["scale"] + output["center"], output["parameter"])
