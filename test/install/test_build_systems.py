"""approxcc, as `cmake --install` leaves it, in CMake's builds. test_examples.py has launchers and make."""

import os
import shutil
import sys

import pytest


@pytest.fixture(scope="module")
def prefix(run, checkout, tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", checkout / "build", "--prefix", prefix)
    return prefix


@pytest.fixture(scope="module")
def fitted_project(run, prefix, copy_project, tmp_path_factory):
    project = copy_project(tmp_path_factory.mktemp("fitted") / "project")
    (project / ".approxcc").mkdir()
    fit = [prefix / "bin/approxcc", "fit", "kernel.cu", "--", "-arch=sm_90", "--approx-force"]
    run(*fit, cwd=project, APPROXCC_PYTHON=sys.executable)
    return project


@pytest.fixture
def project(fitted_project, tmp_path):
    return shutil.copytree(fitted_project, tmp_path / "project")


def check_builds(run, project, *command):
    def build():
        """The files that a build writes. With the model stored, it needs no Python."""
        before = times()
        run(*command, cwd=project, APPROXCC_FORCE=1, APPROXCC_PYTHON="/bin/false")
        return {file.name.split(".")[0] for file, time in times().items() if before.get(file) != time}

    def times():
        return {
            file: file.stat().st_mtime_ns for name in ["kernel*.o", "main*.o"] for file in project.rglob(name)
        }

    assert build() == {"kernel", "main"}
    (program,) = (file for file in project.rglob("program") if file.is_file())
    assert "HMMA" in run("cuobjdump", "-sass", program)
    assert build() == set()
    (model,) = (file for file in (project / ".approxcc").rglob("*.json") if "cache" not in file.parts)
    os.utime(model)
    assert build() == {"kernel"}


@pytest.mark.parametrize(
    ("generator", "setting"),
    [
        ("Ninja", "-DCMAKE_CUDA_COMPILER={prefix}/bin/approxcc"),
        ("Unix Makefiles", "-DUSE_PACKAGE=ON"),
    ],
    ids=["compiler", "package"],
)
def test_cmake(run, prefix, project, generator, setting):
    settings = [
        setting.format(prefix=prefix),
        f"-DCMAKE_PREFIX_PATH={prefix}",
        "-DCMAKE_CUDA_ARCHITECTURES=90",
    ]
    run("cmake", "-S", ".", "-B", "build", "-G", generator, *settings, cwd=project)
    check_builds(run, project, "cmake", "--build", "build")
