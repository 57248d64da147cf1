"""The programs of test/lit/shapes, and how their results must compare with those of their exact builds."""

import json
import os

import numpy as np
import toolkit

SOURCES = sorted((toolkit.ROOT / "test" / "lit" / "shapes").glob("*.cu"))
FLAGS = ["--extended-lambda", "--approx-force"]
BUDGET = 0.02
UNTOUCHED = -77


def parse(printed):
    """Each result's kind and values, by its name."""
    rows = (line.split() for line in printed.splitlines())
    return {name: (kind, np.array(values, float)) for kind, name, *values in rows}


def results_of(*command, **variables):
    """Variables go without their APPROXCC_."""
    named = {f"APPROXCC_{name}": str(value) for name, value in variables.items()}
    return parse(toolkit.run(command, env=os.environ | named).stdout)


def check_agreement(expected, results):
    assert expected and expected.keys() == results.keys()
    for name, (kind, exact) in expected.items():
        found, written = results[name][1], exact != UNTOUCHED
        assert np.array_equal(written, found != UNTOUCHED), name
        if kind == "exact":
            assert np.array_equal(exact, found), name
        elif kind == "classes":
            assert np.mean(exact != found) <= BUDGET, name
        else:
            error = np.linalg.norm((found - exact)[written])
            assert 0 < error <= BUDGET * np.linalg.norm(exact[written]), name


def check_audit(saved, *command):
    """A full audit delivers the networks' results, and finds the budgets met."""
    exact, idle = results_of(*command, MIX=0), results_of(*command)
    audited = results_of(*command, AUDIT=1, STATS=saved)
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
