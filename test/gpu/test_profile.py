"""`approxcc profile --run` on programs whose every call is known."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import toolkit

STEPS = 40
CALLS = STEPS * 100003
LAUNCHES = ["launches.cu", "elsewhere.cu"]


class Project:
    def __init__(self, approxcc, folder, arch):
        self.approxcc = approxcc
        self.arch = arch
        self.folder = folder
        shutil.copytree(Path(__file__).parent / "profile", folder)

    def run(self, *command):
        return toolkit.run(command, cwd=self.folder)

    def profile(self, files, command, *options, flags=()):
        arguments = [
            self.approxcc,
            "profile",
            *files,
            "--run",
            command,
            *options,
            "--",
            self.arch,
            *flags,
        ]
        return subprocess.run(
            arguments, cwd=self.folder, capture_output=True, text=True, timeout=300, check=False
        )

    def samples_file(self):
        (path,) = self.folder.glob(".approxcc/cache/**/*.npy")
        return path

    def samples(self, done):
        """The boundary rows, the other rows, and the number of calls."""
        assert done.returncode == 0, done.stderr
        path = self.samples_file()
        boundary, calls = map(int, re.search(rb"boundary_rows=(\d+) calls=(\d+)", path.read_bytes()).groups())
        rows = np.load(path)
        return rows[:boundary], rows[boundary:], calls


@pytest.fixture
def project(gpu, approxcc, nvcc, tmp_path):
    return Project(approxcc, tmp_path / "project", gpu.arch)


def check_ramp(project, done, *, runs=1, least_rows=200_000, calls_a_run=CALLS):
    extremes, rows, calls = project.samples(done)
    assert "warning" not in done.stderr
    assert calls == runs * calls_a_run
    assert (extremes["x"].min(), extremes["x"].max()) == (-5, 9)
    assert (extremes["step"].min(), extremes["step"].max()) == (0, STEPS - 1)
    assert len(rows) >= least_rows
    for part in (extremes, rows):  # A row torn between two calls would break this.
        np.testing.assert_array_equal(part["return"], 2 * part["x"] + part["step"])
    expected = len(rows) / STEPS
    by_step = np.bincount(rows["step"].astype(int), minlength=STEPS)
    assert np.abs(by_step - expected).max() < 6 * np.sqrt(expected), by_step


@pytest.mark.parametrize(
    "way",
    [
        "plain",
        "one-warp",
        "threads",
        "graph",
        "thrust",
        "launch-kernel",
        "launch-kernel-ex",
        "exit",
        "reset",
        "fork",
    ],
)
def test_samples_the_whole_run_evenly(project, way):
    flags = ["-DWITH_THRUST"] if way == "thrust" else []
    check_ramp(project, project.profile(LAUNCHES, "{} " + way, flags=flags))


def test_samples_several_devices_evenly(simulate, approxcc, nvcc, tmp_path):
    with toolkit.simulated_device() as simulated:
        project = Project(approxcc, tmp_path / "project", simulated.arch)
        command = "SIMULATOR_DEVICES=3 SIMULATOR_SHUFFLE=1 {} threads"
        done = project.profile(LAUNCHES, command, flags=["-DTHREADS=20011"])
        check_ramp(project, done, calls_a_run=STEPS * 20011)


@pytest.mark.parametrize("flag", ["-G", "-rdc=true", "--default-stream=per-thread"])
def test_records_under_flags(project, flag):
    check_ramp(project, project.profile(LAUNCHES, "{} launch-kernel", flags=[flag]))


def test_a_launch_that_no_hook_sees_gives_fewer_rows(project):
    check_ramp(project, project.profile(LAUNCHES, "{} unhooked"), least_rows=10_000)


def test_processes_and_profiles_merge(project):
    check_ramp(project, project.profile(LAUNCHES, "{} plain & {} graph; wait"), runs=2)
    check_ramp(project, project.profile(LAUNCHES, "{} plain"), runs=3)


BUILDS = {
    "objects": "$CC -c part.cu -DPART=0 -o 0.o && $CC -c part.cu -DPART=1 -o 1.o && "
    "$CC parts_main.cpp 0.o 1.o -o parts",
    "separable": "$CC -dc part.cu -DPART=0 -o 0.o && $CC -dc part.cu -DPART=1 -o 1.o && "
    "$CC parts_main.cpp 0.o 1.o -o parts",
    "libraries": "for i in 0 1; do $CC -shared -Xcompiler -fPIC part.cu -DPART=$i -o lib$i.so || exit; done; "
    "$CC parts_main.cpp -L. -l0 -l1 -o parts",
}


@pytest.mark.parametrize("build", BUILDS)
def test_a_header_in_several_translation_units(project, build):
    compiler = f"CC={shlex.quote(f'{project.approxcc} {project.arch} -maxrregcount=32')}; "
    done = project.profile(
        ["part.cu"],
        "LD_LIBRARY_PATH=.:$LD_LIBRARY_PATH ./parts",
        "--build",
        compiler + BUILDS[build],
        flags=["-DPART=0"],
    )
    check_ramp(project, done)


def test_a_region_linked_to_kernels_of_another_file(project):
    (project.folder / "ramp.cu").write_text('#define RAMP_LINKAGE\n#include "ramp_region.cuh"\n')
    sources = " ".join([*LAUNCHES, "ramp.cu"])
    build = f"{project.approxcc} {project.arch} -rdc=true -DRAMP_IS_EXTERNAL {sources} -o linked"
    check_ramp(project, project.profile(["ramp.cu"], "./linked plain", "--build", build), least_rows=10_000)


def test_the_recorder_is_clean_under_memcheck(sanitizer, project):
    check_ramp(project, project.profile(LAUNCHES, f"{sanitizer} --error-exitcode 9 {{}} plain"))


def test_a_damaged_profile_is_named_before_the_run(project, tmp_path):
    project.profile(LAUNCHES, "{} plain")
    file = project.samples_file()
    file.write_bytes(file.read_bytes()[:500])
    done = project.profile(LAUNCHES, f"touch {tmp_path}/ran; {{}} plain")
    assert done.returncode == 1
    assert file.name in done.stderr
    assert "delete the file" in done.stderr
    assert not (tmp_path / "ran").exists()


def test_a_crashed_run_leaves_earlier_samples(project):
    check_ramp(project, project.profile(LAUNCHES, "{} plain"))
    before = project.samples_file().read_bytes()
    done = project.profile(LAUNCHES, "{} abort")
    assert done.returncode == 1
    assert "earlier samples are kept" in done.stderr
    assert project.samples_file().read_bytes() == before


@pytest.mark.parametrize(
    ("way", "warning"),
    [("none", "never reached"), ("quick-exit", "1 process are lost"), ("trap", "a kernel failed")],
)
def test_warns(project, way, warning):
    assert warning in project.profile(LAUNCHES, "{} " + way).stderr


def test_memory_does_not_grow_with_the_run(gpu, project):
    """It needs the GPU to itself: cudaMemGetInfo counts the memory of other processes too."""
    if gpu.is_simulated:
        pytest.skip("ten billion calls are too many to simulate")
    done = project.profile(["long_run.cu"], "{} 1 && {} 10")
    project.run("nvcc", project.arch, "long_run.cu", "-o", "exact")
    exact = project.run("./exact", 1)
    short, long, without = np.array(
        re.findall(r"device_kb=(\d+) host_kb=(\d+)", done.stdout + done.stderr + exact.stdout), int
    )
    assert project.samples(done)[2] == 11 * 10**9
    assert long[0] == short[0]
    assert long[1] < 1.05 * short[1]
    assert long[0] - without[0] <= 256 * 1024


def test_profile_fit_compile_and_run(gpu, project):
    count = gpu.pick(real=2**20, simulated=2**14)
    assert project.samples(project.profile(["decay.cu"], f"{{}} {count} 1 /dev/null"))[2] == count
    project.run(project.approxcc, "fit", "decay.cu", "--", project.arch)
    project.run(project.approxcc, "--approx-strict", project.arch, "decay.cu", "-o", "approximate")
    project.run("nvcc", project.arch, "decay.cu", "-o", "exact")
    for name in ("exact", "approximate"):
        project.run(f"./{name}", count, 2, f"{name}.bin")
    exact, approximate = (
        np.fromfile(project.folder / f"{name}.bin", np.float32) for name in ("exact", "approximate")
    )
    assert np.mean(exact != approximate) > 0.9
    assert np.linalg.norm(approximate - exact) / np.linalg.norm(exact) < 0.005


def test_calls_whose_output_overlaps_an_input_are_left_out(device, approxcc, tmp_path):
    project = Project(approxcc, tmp_path / "project", device.arch)
    done = project.profile(["overlap.cu"], "{}")
    _, rows, calls = project.samples(done)
    assert calls == 64 and "different outputs" not in done.stderr
    assert np.array_equal(rows["out[1]"], 2 * rows["in.values[0]"])


def test_a_program_reports_its_trial_without_a_gpu(approxcc, nvcc, tmp_path):
    """The second profile runs the first one's program."""
    project = Project(approxcc, tmp_path / "project", "-arch=native")
    (project.folder / "idle.cu").write_text('#include "decay.cuh"\nint main() {}\n')
    arguments = [project.approxcc, "profile", "idle.cu", "--run"]
    first = project.run(*arguments, "cp {} kept && ./kept", "--", project.arch, "-rdc=true")
    assert "never reached" in first.stderr
    second = subprocess.run(
        [*arguments, "./kept", "--build", "true"],
        cwd=project.folder,
        capture_output=True,
        text=True,
        check=False,
    )
    assert second.returncode == 1
    assert "built for another profile" in second.stderr
