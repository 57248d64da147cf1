"""A store that the first release wrote: a tuned choice, a network and a matrix region."""

import io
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
