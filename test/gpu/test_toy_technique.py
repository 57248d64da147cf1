"""The technique of test/technique goes through every command, though no command knows of it."""

import csv
import io
import json
import math
import os
from pathlib import Path
from unittest import mock

import pytest
import toolkit
from tuning import Project, drift

WITH_TOY = Path(os.environ.get("APPROXCC_WITH_TOY", toolkit.ROOT / "build/toy/bin/approxcc"))


@pytest.fixture(scope="module")
def project(device, tmp_path_factory):
    with mock.patch.dict(os.environ, APPROXCC=str(WITH_TOY), APPROXCC_TECHNIQUE=""):
        project = Project(tmp_path_factory.mktemp("toy"), device)
        assert project.approxcc("fit").stdout.startswith("drift: straight line, held-out error l2")
        yield project


def test_takes_at_most_200_lines():
    sources = (toolkit.ROOT / "test/technique").glob("toy.*")
    assert 0 < sum(len(source.read_text().splitlines()) for source in sources) <= 200


def test_is_stored_beside_the_network_and_wins_by_its_cost(project):
    (file,) = project.folder.glob(".approxcc/*.json")
    (variant,) = json.loads(file.read_text())["variants"]
    assert (variant["toy"]["outcome"], variant["had_rival"]) == ("approximated", True)
    assert project.region()["model"]["toy"] == "straight line"


def test_is_rewritten_inside_the_guard(project):
    rewritten = project.approxcc("rewrite").stdout
    assert "inside = rt::stillWithin(inside, in0, 1.0f, 2.0f);" in rewritten
    assert "::fmaf(" in rewritten
    assert "network.h" not in rewritten


def test_is_evaluated_inside_the_guard(project):
    (project.folder / "calls.csv").write_text("start\n1.25\n3\n")
    inside, outside = csv.DictReader(io.StringIO(project.approxcc("eval", "--input", "calls.csv").stdout))
    assert (inside["path"], outside["path"]) == ("toy", "exact")
    assert 1e-5 < abs(float(inside["return"]) / drift(1.25) - 1) < 2e-3
    assert float(outside["return"]) == pytest.approx(drift(3), rel=1e-5)


def test_runs_with_the_error_that_it_reports(project):
    project.run(WITH_TOY, project.device.arch, "--approx-strict", "drift.cu", "-o", "program")
    (reported,) = project.region()["model"]["errors"]
    errors = project.errors_of("./program")
    assert math.hypot(*errors) / math.sqrt(len(errors)) == pytest.approx(reported["error"], rel=0.3)


def test_is_reported(project):
    (region,) = json.loads(project.approxcc("report", "--json").stdout)["regions"]
    assert (region["kind"], region["model"]["toy"]) == ("toy", "straight line")
    assert "straight line" in project.approxcc("report", "-o", "-").stdout


@toolkit.wide
def test_is_tuned_by_its_audited_error(project):
    (held_out,) = project.region()["model"]["errors"]
    record = project.tune("--run", project.command())
    options = record["regions"][0]["options"]
    trial = next(trial for trial in record["trials"] if "toy" in options[trial["mix"][0]])
    assert trial["error"] != held_out["error"]
    assert trial["error"] == pytest.approx(held_out["error"], rel=0.2)
    # On a GPU, a linear network may be as fast as the memory too.
    if project.device.is_simulated:
        assert record["choices"][0]["settings"]["drift"].startswith("straight line")
        assert project.region()["model"]["toy"] == "straight line"
        assert project.region()["tuned"]["speed_up"] > 1
