"""The guard and the register cap, through the whole tool, for each way of compiling."""

import os
import re
from pathlib import Path

import pytest
import toolkit

SOURCE = Path(__file__).parent / "guard" / "launches.cu"
TARGETS = {
    "sm_90": ["-arch=sm_90"],
    "default": [],
    "debug": ["-arch=sm_90", "-G"],
    "sm_80_ptx": ["-arch=sm_80"],
}
SANITIZERS = ["memcheck", "racecheck", "synccheck"]


@pytest.fixture(scope="module")
def workspace(device, tmp_path_factory, approxcc):
    """A folder, and an environment whose store holds the region's model."""
    folder = tmp_path_factory.mktemp("guard")
    environment = {**os.environ, "APPROXCC_STORE": str(folder / "store")}
    toolkit.run([approxcc, "fit", SOURCE], env=environment)
    return folder, environment


@pytest.fixture(scope="module")
def programs(device, workspace, approxcc):
    folder, environment = workspace
    targets = device.pick(real=TARGETS, simulated=["sm_90"])
    flags = ["-O2", "--approx-strict", *device.pick(real=[], simulated=["-DMOST_CALLS=2051"])]
    builds = [[approxcc, SOURCE, *flags, *TARGETS[name], "-o", folder / name] for name in targets]
    toolkit.run_all(builds, env=environment)
    return {name: folder / name for name in targets}


def test_the_cap_is_what_keeps_a_block_of_1024_launchable(workspace, approxcc, nvcc):
    folder, environment = workspace

    def registers(*compile_command):
        report = toolkit.run(
            [*compile_command, "-arch=sm_90", "-cubin", "-Xptxas=-v", "-o", folder / "cubin"], env=environment
        )
        return int(re.search(r"crowded.*?Used (\d+) registers", report.stderr, re.DOTALL)[1])

    toolkit.run([approxcc, "rewrite", SOURCE, "-o", folder / "uncapped.cu"], env=environment)
    assert registers(nvcc, SOURCE) <= 64
    assert registers(nvcc, folder / "uncapped.cu", "-I", toolkit.RUNTIME) > 64
    assert registers(approxcc, SOURCE, "--approx-strict") <= 64


@pytest.mark.parametrize("target", TARGETS)
def test_every_launch_gives_right_results(programs, target):
    if target not in programs:
        pytest.skip("without a GPU, only test_network.py runs each way of compiling")
    assert toolkit.run([programs[target]]).stdout == ""


def test_every_launch_is_clean_under_the_sanitizers(sanitizer, programs):
    runs = [(tool, program) for tool in SANITIZERS for program in programs.values()]
    for done in toolkit.in_parallel(lambda run: toolkit.run_sanitized(run[0], [run[1]]), runs):
        assert re.search(r"ERROR SUMMARY: 0 errors|RACECHECK SUMMARY: 0 hazards", done.stdout)
