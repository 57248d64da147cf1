"""What a tuning compares, what it stores, and how long its choice lasts."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
import toolkit
from folder import Folder

SOURCES = Path(__file__).parent / "right"
FILES = ["report.cu", "report_main.cpp"]
TUNE = ["tune", *FILES, "--run", "TOKEN=hunter2 {}", "--output", "-", "--error", "1%"]


@pytest.fixture(scope="module")
def tuning(tmp_path_factory, device):
    folder = Folder(tmp_path_factory.mktemp("tuning"), device, SOURCES)
    folder.stopped = folder.approxcc(*TUNE, status=1).stderr
    pasted = next(line for line in folder.stopped.splitlines() if line.startswith("  --ignore"))
    folder.record = json.loads(folder.approxcc(*TUNE, *shlex.split(pasted), "--json").stdout)
    return folder


@pytest.fixture
def tuned(tuning, tmp_path, device):
    """A checkout of the tuned program elsewhere."""
    folder = Folder(tmp_path, device, tuning.path)
    shutil.rmtree(tmp_path / ".approxcc/cache")
    return folder


def is_tuned(folder):
    return "tuned" in folder.regions("report.cu")[0]


def test_a_timing_stops_the_tuning_until_it_is_ignored(tuning):
    assert "two exact runs differ by more than the budget of 1%" in tuning.stopped
    assert "258: took" in tuning.stopped


def test_the_computed_column_meets_the_budget_by_itself(tuning):
    (choice,) = tuning.record["choices"]
    assert choice["worst_field"] == "column 'share'"
    assert 1e-4 < choice["error"] < 0.01
    assert tuning.regions("report.cu")[0]["model"]["errors"][0]["error"] > 0.001


def test_no_variables_value_is_kept(tuning):
    kept = tuning.stored() + tuning.approxcc("report", "report.cu").stdout
    assert "TOKEN=$TOKEN" in kept
    assert "hunter2" not in kept


def test_comments_layout_and_other_files_change_nothing(tuned):
    tuned.edit("report_main.cpp", "  compute(results);", "\n  compute( results ); // on the GPU\r")
    tuned.edit("shade.cu", "+ 1;", "+ 2;")
    assert is_tuned(tuned)
    tuned.build("-c", "report.cu", "--approx-strict", "-DUNRELATED", "-MD", "-MF", "report.d")
    assert "report_main.cpp" in (tuned.path / "report.d").read_text()


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("report_main.cpp", "results[i])", "results[i] - 10)"),
        toolkit.wide_case("scale.h", "OFFSET 10", "OFFSET 0"),
    ],
)
def test_a_looser_choice_ends_with_the_programs_code(tuned, name, old, new):
    tuned.edit(name, old, new)
    assert not is_tuned(tuned)
    assert f"{name} has changed" in tuned.build("-c", "report.cu", "--approx-strict", status=1).stderr
    assert "has changed" in tuned.approxcc("tune", *FILES, "--select", "1%", status=1).stderr
    tuned.edit(name, new, old)
    assert is_tuned(tuned)


def test_it_serves_no_other_macros_and_no_other_program(tuned):
    assert "macros" in tuned.build("-c", "report.cu", "-DOFFSET=0").stderr
    (tuned.path / "offset.h").write_text("#define OFFSET 0\n")
    assert "offset.h is no part of it" in tuned.build("-c", "report.cu", "-include", "offset.h").stderr
    (tuned.path / "other.cu").write_text('#include "report.cu"\n')
    (region,) = tuned.regions("other.cu")
    assert "other.cu is no part of it" in region["untuned"]
    assert region["model"]["errors"][0]["error"] <= 0.001


def test_a_region_that_is_too_cheap_is_not_blamed_on_the_budget(tmp_path, device):
    folder = Folder(tmp_path, device, SOURCES, flags=[])
    folder.edit("report.cu", "k <= 24", "k <= 1")
    summary = folder.approxcc(*TUNE, "--ignore", "took").stdout
    assert "there was no approximation to try\n  ripple: no gain is expected" in summary


@toolkit.wide
def test_under_a_build_every_source_counts_and_regions_of_other_files_add_their_error(
    tuning, tmp_path, simulator
):
    """A GPU's noise has so short a kernel built and timed again for minutes."""
    folder = Folder(tmp_path, simulator, tuning.path)
    coarse = (
        "#pragma approx metric(l2) error(20%) range(x, 0, 1)\n"
        "__device__ float coarse(float x) { return expf(x); }\n"
    )
    kernel = "__global__ void shift(float* y) { y[threadIdx.x] *= coarse(threadIdx.x / 256.0f); }\n"
    (tmp_path / "shift.cu").write_text(coarse + kernel + "void shifted(float* y) { shift<<<1, 256>>>(y); }\n")
    folder.edit("report.cu", "  cudaMemcpy(", "  void shifted(float*);\n  shifted(y);\n  cudaMemcpy(")
    build = shlex.join([str(toolkit.approxcc_path()), *folder.flags, *FILES, "shift.cu", "-o", "program"])
    tune = ["tune", "report.cu", "--build", build, "--run", "./program", "--output", "-", "--ignore", "took"]
    (choice,) = json.loads(folder.approxcc(*tune, "--metric", "l2", "--error", "20%", "--json").stdout)[
        "choices"
    ]
    assert choice["error"] > 0.02
    assert is_tuned(folder)
    folder.edit("report_main.cpp", "results[i])", "results[i] - 10)")
    assert not is_tuned(folder)
