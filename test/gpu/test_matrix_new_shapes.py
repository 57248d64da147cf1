"""A stated region at shapes that no profile saw: when they are checked, and where the outcome shows."""

import json
import os

import numpy as np
import pytest
import toolkit
from matrix_project import Project

# Profiled, new, wrong, and each of them again.
TERMS = [16, 20, 22, 16, 20, 22, 20]


@pytest.fixture(scope="module")
def project(approxcc, simulator, tmp_path_factory):
    project = Project(approxcc, simulator, tmp_path_factory.mktemp("new_shapes"), "new_shapes.cu")
    project.command("profile", "--run", "{} 16")
    project.command("fit")
    project.program = project.build("bf16 64x64x32", [*project.quick_flags, "--approx-control"])
    return project


def run(project, terms, **variables):
    """Returns which launches were tiled, and how many shapes were checked."""
    done = toolkit.run(
        [project.program, *map(str, terms)], env={**os.environ, "SIMULATOR_TRACE": "1", **variables}
    )
    values = 1 + 1 / (1 + np.arange(64) % 7)
    errors = np.abs(
        np.array(done.stdout.split(), float) / [(values[: n // 4 * 4] ** 2).sum() for n in terms] - 1
    )
    assert errors.max() < 0.01
    return list(errors > 1e-6), done.stderr.count("runStatement") // 2


def test_each_new_shape_is_checked_once(project):
    assert run(project, TERMS) == ([terms != 22 for terms in TERMS], 2)


def test_shapes_that_never_come_again_soon_go_unchecked(project):
    assert run(project, range(17, 40))[1] == 8


def test_a_shape_with_no_memory_for_its_check_runs_exactly(project):
    assert run(project, [16, 20], APPROXCC_SCRATCH_MB="0") == ([True, False], 0)


def test_the_statistics_count_the_launches(project, approxcc, tmp_path):
    run(project, TERMS, APPROXCC_STATS=str(tmp_path / "statistics.json"))
    (region,) = json.loads((tmp_path / "statistics.json").read_text())["regions"]
    assert (region["name"], region["calls"]["network"], region["calls"]["outside"]) == ("gram", 5, 2)
    printed = toolkit.run([approxcc, "report", "--stats", tmp_path / "statistics.json"]).stdout
    assert "the statement is wrong for the shape" in printed


@toolkit.wide
def test_the_tuner_names_the_launches_that_ran_exactly(project):
    said = project.command("tune", "--run", "{} 16 22 > /dev/null", "--error", "1%").stderr
    assert "1 of 2 launches of 'gram' ran exactly" in said
