"""What the clock of a trial counts, for each way of launching."""

import os

import pytest
import toolkit
import trials
from tuning import SOURCES


@pytest.fixture(scope="module", params=["legacy", toolkit.wide_case("per-thread")])
def program(request, device, approxcc, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clock")
    flags = [
        device.arch,
        f"-DSTEPS={device.pick(real=200000, simulated=5000)}",
        f"--default-stream={request.param}",
    ]
    flags += ["-std=c++14", "-Werror", "all-warnings", "-Xcompiler", "-Wall,-Wextra,-Werror"]
    toolkit.run(
        [approxcc, SOURCES / "launches.cu", *flags, f"--approx-store={folder}", "-o", folder / "program"],
        env=os.environ | trials.variables(folder, trials.TIME),
    )
    return folder / "program"


def clock(program, folder, way, mode="later"):
    """The clock's share of the program's own figure, and its counts of timed, captured and lost launches."""
    variables = {"APPROXCC_RECORD_FOLDER": str(folder), "APPROXCC_TIMING": mode}
    milliseconds = float(toolkit.run([program, way], env=os.environ | variables).stdout)
    (report,) = folder.glob("time-*")
    nanoseconds, *counts = map(int, report.read_text().splitlines()[0].split())
    return nanoseconds / 1e6 / milliseconds, counts


@pytest.mark.parametrize(
    ("way", "counts"),
    [
        ("plain", [2, 0, 0]),
        ("mistake", [3, 0, 0]),
        ("threads", [8, 0, 0]),
        ("graph", [3, 2, 0]),
        ("many", [1000, 0, 0]),
    ],
)
def test_counts_each_launch_and_no_moment_twice(program, tmp_path, way, counts):
    share, counted = clock(program, tmp_path, way)
    assert counted == counts
    assert 0 < share < 1.01


@pytest.mark.parametrize(("mode", "counts"), [("later", [0, 0, 2]), ("at-once", [2, 0, 0])])
def test_a_reset_loses_only_what_was_not_waited_for(program, tmp_path, mode, counts):
    assert clock(program, tmp_path, "reset", mode)[1] == counts


def test_an_abrupt_end_leaves_a_trace(program, tmp_path):
    toolkit.run([program, "abrupt"], env=os.environ | {"APPROXCC_RECORD_FOLDER": str(tmp_path)})
    assert [report.read_text() for report in tmp_path.glob("time-*")] == [""]


def test_a_launch_without_a_gpu_is_reported_once(program, tmp_path):
    variables = {"APPROXCC_RECORD_FOLDER": str(tmp_path), "CUDA_VISIBLE_DEVICES": ""}
    with pytest.raises(AssertionError):
        toolkit.run([program, "plain"], env=os.environ | variables)
    assert sorted(file.name.split("-")[0] for file in tmp_path.iterdir()) == ["problem", "trial"]
