"""A store that the first release wrote: a tuned choice, a network and a matrix region."""

import io
import json
import re
from pathlib import Path

import numpy as np
import pytest
from folder import Folder

SOURCES = Path(__file__).parent / "released"


@pytest.fixture
def folder(tmp_path, device):
    folder = Folder(tmp_path, device, SOURCES)
    (tmp_path / ".approxcc").rmdir()
    (tmp_path / "version1").rename(tmp_path / ".approxcc")
    return folder


def results(folder):
    folder.build("program.cu", "--approx-strict", APPROXCC_PYTHON="false")
    return np.loadtxt(io.StringIO(folder.run("./program").stdout), delimiter=",", skiprows=1)


def test_it_builds_and_gives_the_same_results(folder):
    before = folder.stored()
    given = results(folder)
    released = np.loadtxt(SOURCES / "results.csv", delimiter=",", skiprows=1)
    np.testing.assert_allclose(given[: len(released)], released, rtol=1e-3)
    assert np.median(np.abs(given[: len(released)] / released - 1), axis=0).max() < 1e-6
    assert folder.stored() == before
    regions = folder.regions("program.cu")
    assert [(each["state"], "tuned" in each) for each in regions] == [
        ("approximated", True),
        ("approximated", False),
        ("approximated", False),
    ]


def test_its_calls_and_variables_are_not_reported_and_prune_removes_them(folder):
    assert "hunter2" in folder.stored()
    assert '"approximate":' in folder.stored()
    report = folder.approxcc("report", "program.cu", "--json").stdout
    before = folder.regions("program.cu")
    folder.approxcc("fit", "program.cu", "--prune", APPROXCC_PYTHON="false")
    for kept in (report, folder.stored()):
        assert not re.search('hunter2|"approximate":', kept)
    assert folder.regions("program.cu") == before
    folder.approxcc("tune", "program.cu", "--select", "2%")
    assert all("tuned" in each for each in folder.regions("program.cu"))


def test_without_a_metric_what_misses_each_is_stale_until_l2_is_named(folder):
    source, before = (folder.path / "program.cu").read_text(), folder.stored()
    folder.edit("program.cu", " metric(l2)", "")
    for region in folder.regions("program.cu"):
        assert region["state"] == "stale"
        assert region["remedy"].startswith("add metric(l2)")
    (folder.path / "program.cu").write_text(source)
    assert [each["state"] for each in folder.regions("program.cu")] == ["approximated"] * 3
    assert folder.stored() == before


@pytest.mark.parametrize(
    ("code", "state"), [("3 + 0.5f * x", "approximated"), ("x == 0.75f ? 0 : 3 + 0.5f * x", "stale")]
)
def test_a_model_for_l2_that_meets_each_needs_no_step(folder, code, state):
    source = (
        f"#pragma approx metric(l2) range(x, 0, 1)\n__device__ float line(float x) {{ return {code}; }}\n"
    )
    (folder.path / "line.cu").write_text(source)
    folder.approxcc("fit", "line.cu")
    (file,) = folder.path.glob(".approxcc/line.*.json")
    contents = json.loads(file.read_text())
    for candidate in contents["variants"][0]["candidates"]:  # As the first release wrote it.
        del candidate["errors"][0]["tail"], candidate["errors"][0]["metrics"]["each"]
        candidate.pop("exclusions", None)
    file.write_text(json.dumps(contents))
    folder.edit("line.cu", " metric(l2)", "")
    assert folder.regions("line.cu")[0]["state"] == state
    if state == "approximated":
        folder.approxcc("fit", "line.cu", "--prune", APPROXCC_PYTHON="false")
        folder.build("line.cu", "--approx-strict", "-c", APPROXCC_PYTHON="false")
