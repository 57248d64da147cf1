"""The trainer's emulation of the GPU, in Python, against that of `approxcc eval`, in C++."""

import json
import os
import subprocess

import numpy as np
import pytest
from fitting import ROOT, save, uniform

from approxcc_trainer.candidate import describe
from approxcc_trainer.cost import PER_16_UNITS, Design
from approxcc_trainer.dataset import divide
from approxcc_trainer.encoding import Decoder, Encoding, Feature
from approxcc_trainer.job import Input, Job, Output
from approxcc_trainer.samples import read_samples
from approxcc_trainer.trial import Problem, Trial, run_trial

APPROXCC = os.environ.get("APPROXCC", ROOT / "build/bin/approxcc")
SOURCE = """
#pragma approx error(90%)
__device__ void region(float x, double y, int flag, float& a, double& b, int& c) {
  a = sinf(2 * x) * sinf(2 * x), b = -exp(2 * x * log(y)), c = flag + (a > 2);
}
"""
INPUTS = (Input("x"), Input("y", "double"), Input("flag", "integer"))
A, B, C = (
    Output("a", "a", metric="l2"),
    Output("b", "b", "double", "l2"),
    Output("c", "c", "integer", "mismatch"),
)
FEATURES = (
    Feature(0, "float", "linear", 0, 0.125, 1.5),
    Feature(0, "float", "asinh", 0.25, 0, 0.5),
    Feature(1, "double", "log", 0, 0.1, 0.7),
    Feature(1, "double", "sqrt", 0, 1.1, 2),
    Feature(2, "integer", "equals", 1, 0.3, 1),
)
WITH_BYPASS = Encoding(
    FEATURES, (Decoder(A, "linear", 0, 0.25, 0.5, low=0), Decoder(B, "log", -1, 0.1, 2), Decoder(C, "linear"))
)
WITH_CLASSES_AND_DOUBT = Encoding(
    FEATURES,
    (Decoder(A, "asinh", 0.5), Decoder(B, "linear"), Decoder(C, "classes", classes=(0, 1, 2))),
    doubt=True,
)


def approxcc(folder, *arguments):
    command = [
        APPROXCC,
        *arguments,
        "--",
        "--approx-force",
        "--approx-technique=network",
        "--approx-store=store",
    ]
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A source whose stored model the tests replace."""
    folder = tmp_path_factory.mktemp("agreement")
    (folder / "region.cu").write_text(SOURCE)
    x, y, flag = uniform(3, 3000)
    inputs = {"x": x, "y": np.exp(y), "flag": np.floor(1.5 * flag + 1.5)}
    outputs = {"a": np.sin(2 * x) ** 2, "b": -np.exp(2 * x * y), "c": inputs["flag"]}
    save(folder / "samples.npy", inputs | outputs)
    approxcc(folder, "fit", "region.cu", "--samples", "samples.npy")
    return folder


def evaluated(folder, candidate, inputs):
    (path,) = (folder / "store").glob("*.json")
    stored = json.loads(path.read_text())
    for errors in candidate["errors"]:  # So short a training may be far off, or miss a whole class.
        errors["metrics"] |= {"mismatch": 0, "each": 0}
    stored["variants"][0] |= {"candidates": [candidate], "choice": 0}
    path.write_text(json.dumps(stored))
    save(folder / "calls.npy", {given.name: column for given, column in zip(INPUTS, inputs, strict=True)})
    lines = approxcc(folder, "eval", "region.cu", "--input", "calls.npy").splitlines()[1:]
    cells = np.array([line.split(",") for line in lines]).T
    return cells[:3].astype(float), cells[3] == "exact"


@pytest.mark.parametrize(
    ("design", "encoding"),
    [
        *((Design(2, 16, *kind), WITH_BYPASS) for kind in PER_16_UNITS),
        (Design(2, 32, "cubic", "half"), WITH_CLASSES_AND_DOUBT),
        (Design(2, 16, "square", "half"), WITH_CLASSES_AND_DOUBT),
    ],
    ids=lambda value: str(value) if isinstance(value, Design) else "",
)
def test_eval_gives_what_the_trainer_measured(folder, design, encoding):
    job = Job("region", folder / "samples.npy", INPUTS, (A, B, C), budget=0.3)
    dataset = divide(job, read_samples(job))
    candidate = run_trial(Problem(job, dataset, encoding), Trial(design)).candidate
    rows = dataset.fit
    ours, doubted = candidate.outputs(rows)
    theirs, exact = evaluated(folder, describe(job, dataset, candidate), rows.inputs)
    assert np.count_nonzero(exact != doubted) <= 1
    assert exact.any() == encoding.doubt
    # Sums in another order flip a rare rounding. A wrong rounding would move every call by 1e-4 or so.
    close = np.isclose(ours, theirs, rtol=5e-6, atol=2e-6)[:, ~exact & ~doubted]
    assert close.mean(axis=1).min() > 0.9
