"""Each program of test/lit/shapes under --approx-control."""

import json
import os

import numpy as np
import pytest
import toolkit

SOURCES = sorted((toolkit.ROOT / "test" / "lit" / "shapes").glob("*.cu"))
FLAGS = ["--extended-lambda", "--approx-force", "--approx-control", "-Werror", "all-warnings"]


def results_of(program, **variables):
    named = {f"APPROXCC_{name}": str(value) for name, value in variables.items()}
    rows = (line.split() for line in toolkit.run([program], env=os.environ | named).stdout.splitlines())
    return {name: (kind, np.array(values, float)) for kind, name, *values in rows}


def check_audit(program, saved):
    """A full audit delivers the networks' results, and finds the budgets met."""
    exact, idle = results_of(program, MIX=0), results_of(program)
    audited = results_of(program, AUDIT=1, STATS=saved)
    for name, (kind, values) in exact.items():
        change = np.linalg.norm(idle[name][1] - values)
        # Partial warps that ran exactly are approximated when they are audited.
        if kind == "classes":
            assert np.mean(audited[name][1] != values) <= 0.02
        else:
            limit = 0 if kind == "exact" else 0.1 * np.linalg.norm(values)
            assert np.linalg.norm(audited[name][1] - values) <= limit
        assert np.linalg.norm(audited[name][1] - values) >= 0.9 * change
    regions = json.loads(saved.read_text())["regions"]
    assert sum(region["calls"]["audited"] for region in regions) > 0
    for region in regions:
        assert all(float(output["error"]) <= 2 * output["budget"] for output in region["outputs"]), region[
            "name"
        ]


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.stem)
def test_shape_is_audited(gpu, approxcc, tmp_path, source):
    command = [
        approxcc,
        source,
        gpu.arch,
        *FLAGS,
        f"--approx-store={tmp_path}/store",
        "-o",
        tmp_path / "program",
    ]
    assert "warning" not in toolkit.run(command).stderr
    check_audit(tmp_path / "program", tmp_path / "statistics.json")
