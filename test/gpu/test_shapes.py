"""Each program of test/lit/shapes against its exact build: fitted from its ranges, and from a profile."""

import os

import numpy as np
import pytest
import toolkit

SOURCES = sorted((toolkit.ROOT / "test" / "lit" / "shapes").glob("*.cu"))
FLAGS = ["-arch=sm_90", "--extended-lambda", "--approx-force"]
BUDGET = 0.02
UNTOUCHED = -77


def results_of(program):
    rows = (line.split() for line in toolkit.run([program]).stdout.splitlines())
    return {name: (kind, np.array(values, float)) for kind, name, *values in rows}


def check(kind, exact, found):
    written = exact != UNTOUCHED
    assert np.array_equal(written, found != UNTOUCHED)
    if kind == "exact":
        assert np.array_equal(exact, found)
    elif kind == "classes":
        assert np.mean(exact != found) <= BUDGET
    else:
        assert 0 < np.linalg.norm((found - exact)[written]) <= BUDGET * np.linalg.norm(exact[written])


@pytest.mark.parametrize("samples", ["ranges", "profile"])
@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.stem)
def test_shape_agrees_with_its_exact_build(sanitizer, approxcc, tmp_path, source, samples):
    def tool(*arguments):
        return toolkit.run(
            [approxcc, *arguments], env={**os.environ, "APPROXCC_STORE": str(tmp_path / "store")}
        )

    tool(source, *FLAGS, "--approx-off", "-o", tmp_path / "exact")
    expected = results_of(tmp_path / "exact")
    if samples == "profile":
        tool("profile", source, "--run", f"{{}} > {tmp_path}/recorded.txt", "--", *FLAGS)
        assert (tmp_path / "recorded.txt").read_text() == toolkit.run([tmp_path / "exact"]).stdout
    tool("fit", source, "--", *FLAGS)
    tool(source, *FLAGS, "--approx-strict", "-o", tmp_path / "approximate")
    found = results_of(tmp_path / "approximate")

    assert expected.keys() == found.keys()
    for name, (kind, values) in expected.items():
        print(name)
        check(kind, values, found[name][1])
    toolkit.run_sanitized("memcheck", [tmp_path / "approximate"])
