"""The trainer's emulation of the GPU, in Python, against approxcc's, in C++."""

import csv
import json
import os
import subprocess

import pytest
from fitting import ROOT

APPROXCC = os.environ.get("APPROXCC", ROOT / "build/bin/approxcc")
SOURCE = """
#pragma approx range(x, -1, 1) range(y, 0.01, 1) {clauses}
__device__ {type} region(float x, float y) {{ return {value}; }}
"""
WAVE = "sinf(2 * x) * cosf(y) + 2"


def approxcc(folder, *arguments):
    command = [APPROXCC, *arguments, "--", "--approx-force", "--approx-store=store"]
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.mark.parametrize(
    ("clauses", "type_name", "value", "precision"),
    [
        ("error(1%)", "float", WAVE, "half"),
        ("metric(max_rel) error(0.5%)", "float", "expf(x) / (y + y * y * y)", "mixed"),
        ("error(0.002%)", "double", WAVE, "split"),
        ("error(2%)", "int", "x * x < y ? 3 : 8", "half"),
    ],
)
def test_eval_repeats_the_stored_worst_calls(tmp_path, clauses, type_name, value, precision):
    (tmp_path / "region.cu").write_text(SOURCE.format(clauses=clauses, type=type_name, value=value))
    approxcc(tmp_path, "fit", "region.cu")
    (region,) = json.loads(approxcc(tmp_path, "regions", "region.cu", "--json"))["regions"]
    (variant,) = json.loads((tmp_path / region["store_file"]).read_text())["variants"]
    candidate = variant["candidates"][variant["choice"]]
    assert candidate["precision"] == precision
    worst = candidate["errors"][0]["worst"]
    with (tmp_path / "calls.csv").open("w") as file:
        csv.writer(file).writerows([["x", "y"], *(call["inputs"] for call in worst)])
    rows = csv.DictReader(approxcc(tmp_path, "eval", "region.cu", "--input", "calls.csv").splitlines())
    for call, row in zip(worst, rows, strict=True):
        assert row["path"] == "network"
        # One fp16 rounding that differed would show as 1e-4 or so.
        assert float(row["return"]) == pytest.approx(call["approximate"], rel=3e-6)
