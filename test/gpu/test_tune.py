"""One tuning from nothing, and what can be done with its result."""

import json
import shutil

import pytest
import toolkit
from tuning import PRINTED, Project

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}


@pytest.fixture(scope="module")
def project(device, approxcc, tmp_path_factory):
    return Project(tmp_path_factory.mktemp("project"), device)


@pytest.fixture(scope="module")
def record(project):
    return project.tune("--run", project.command(), "--validate", project.command(seed=300), *PRINTED)


@pytest.fixture
def clone(project, record, tmp_path):
    """The tuned project, without its cache."""
    clone = Project(tmp_path, project.device)
    ignored = shutil.ignore_patterns("cache")
    shutil.copytree(project.folder / ".approxcc", tmp_path / ".approxcc", ignore=ignored, dirs_exist_ok=True)
    return clone


def test_chooses_a_network_within_the_budget(record):
    (choice,) = record["choices"]
    assert choice["settings"]["drift"].startswith("linear")
    assert 1e-4 < choice["error"] < 0.009
    assert 1e-4 < choice["validation_error"] < 0.01
    assert choice["validation_error"] != choice["error"]
    assert choice["validation_speed_up"] > 1
    assert choice["exact_share"] == 0


def test_records_the_exact_program_and_its_gpu(record):
    assert record["trials"][0]["mix"] == [0]
    assert record["trials"][0]["error"] == 0
    assert record["fast_math"]["ending"] == "measured"
    assert record["gpu"]
    assert (record["metric"], record["measure"]) == ("each", "each of the standard output")
    assert "took # ms" in record["notes"][0]


@toolkit.wide
def test_trials_that_were_judged_on_other_numbers_are_not_reused(project, record, tmp_path):
    fresh = Project(tmp_path, project.device, like=project)
    for more in ([], ["--ignore", "^1[.]9"]):
        fresh.approxcc("tune", "--run", fresh.command(), *PRINTED, *more, "--time-limit", "0.1s")
    assert len(list(tmp_path.glob(".approxcc/cache/trials/*"))) == 2


def test_selects_in_a_fresh_clone_without_a_gpu(project, record, clone, tmp_path):
    assert (
        "budget 0.001% (stored): all exact" in clone.approxcc("tune", "--select", "0.001%", **NO_GPU).stdout
    )
    region = clone.region()
    assert (region["state"], region["budget"], region["tuned"]["budget"]) == ("exact", 0.01, 1e-5)

    clone.approxcc("tune", "--select", "1%", **NO_GPU)
    stored = json.loads(next((tmp_path / ".approxcc/tuning").iterdir()).read_text())
    assert stored["choices"][stored["selected"]] == record["choices"][0]
    build = [clone.environment["NVCC"], project.device.arch, "--approx-strict", "drift.cu", "-o", "tuned"]
    clone.run(*build, APPROXCC_PYTHON="/bin/false")
    assert clone.error_of("./tuned") == pytest.approx(record["choices"][0]["error"], rel=0.02)


def test_a_tuning_with_no_time_for_a_trial_leaves_the_earlier_one(record, clone):
    before = {file: file.read_bytes() for file in clone.folder.glob(".approxcc/**/*.json")}
    done = clone.approxcc("tune", "--run", clone.command(), *PRINTED, "--time-limit", "0.1s")
    assert "nothing is stored, because the time limit" in done.stdout
    assert {file: file.read_bytes() for file in before} == before
    assert clone.region(flags=["--approx-force"])["tuned"]["error"] >= record["choices"][0]["error"]


def test_says_that_it_needs_a_gpu(project, tmp_path):
    fresh = Project(tmp_path, project.device)
    done = fresh.approxcc("tune", "--run", fresh.command(), status=1, **NO_GPU)
    assert "tuning needs an NVIDIA GPU" in done.stderr
    assert not list(tmp_path.glob(".approxcc/tuning/*"))


def test_never_times_a_binary_that_the_build_left_alone(project, tmp_path):
    fresh = Project(tmp_path, project.device)
    (tmp_path / "drift.o").touch()
    (tmp_path / "program").write_text("#!/bin/sh\necho 1 2 3\n")
    (tmp_path / "program").chmod(0o755)
    done = fresh.approxcc("tune", "--build", "make IGNORE_DEPFILES=1", "--run", "./program", status=1)
    assert "full rebuild" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "needs --run"),
        (["--run", "./program"], "does not name the program"),
        (["--run", "{}", "--error", "1%,lots"], "--error"),
        (["--run", "{}", "--output", "-", "--metric", "l3"], "did you mean"),
        (["--run", "{}", "--output", "-", "--metric", "psnr"], "no default budget"),
        (["--run", "{}", "--output", "-", "--quality", "true"], "excludes"),
        (["--run", "{}", "--select", "1%"], "excludes"),
        (["--run", "{}", "--time-limit", "soon"], "--time-limit"),
    ],
)
def test_wrong_usage(project, arguments, message):
    assert message in project.approxcc("tune", *arguments, status=2).stderr
