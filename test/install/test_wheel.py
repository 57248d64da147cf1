"""The wheel, installed in an environment of its own."""

import re
import shutil
import sys
import sysconfig
import venv
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def wheel(run, checkout, tmp_path_factory):
    directory = tmp_path_factory.mktemp("dist")
    # Compiling it all again would take minutes.
    program = tmp_path_factory.mktemp("program") / "approxcc"
    run("strip", "-o", program, checkout / "build/bin/approxcc")
    prebuilt = f"--config-settings=cmake.define.APPROXCC_PREBUILT={program}"
    options = ["--no-deps", "--no-build-isolation", prebuilt]
    run(sys.executable, "-m", "pip", "wheel", checkout, "-w", directory, *options)
    (wheel,) = directory.glob("*.whl")
    return wheel


@pytest.fixture(scope="module")
def approxcc(run, wheel, tmp_path_factory):
    environment = tmp_path_factory.mktemp("environment")
    venv.create(environment, symlinks=True)
    # The trainer's dependencies are borrowed, so that the test downloads nothing.
    (packages,) = environment.glob("lib/python3*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    run(environment / "bin/python", "-m", "pip", "install", "--no-index", wheel)
    return environment / "bin/approxcc"


def test_wheel_is_small_and_suits_any_python(wheel):
    assert "-py3-none-linux_" in wheel.name
    assert wheel.stat().st_size < 30e6


def test_program_needs_only_the_c_library(run, approxcc):
    needed = set(re.findall(r"NEEDED.*\[(\S+?)\.so", run("readelf", "--dynamic", approxcc)))
    assert "libc" in needed
    assert {name for name in needed if not name.startswith("ld-linux")} <= {"libc", "libm"}


def test_approximates_without_an_activated_environment(run, approxcc, copy_project, tmp_path):
    project = copy_project(tmp_path / "project")
    path = f"{Path(shutil.which('nvcc')).parent}:/usr/bin:/bin"
    run(approxcc, "--approx-force", "-cubin", "kernel.cu", cwd=project, PATH=path)
    assert "HMMA" in run("cuobjdump", "-sass", project / "kernel.cubin")
