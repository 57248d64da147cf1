"""`approxcc auto`, and `suggest --run`, on a project of two files with a Makefile."""

import json
import shlex
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
import toolkit
from folder import Folder

BUDGET = 1e-3
SOURCES = ["main.cu", "waves.cu"]


def reference(seed):
    x = (np.arange(512) * 37 + seed * 11) % 1009 / 1009
    total = 3 + sum(np.cos(x * k / 30) / k**2 for k in range(1, 61))
    return total * np.exp(-x) + np.sin(total) * np.cos(x) / 8 + np.log(total)


class Project(Folder):
    def __init__(self, path, device):
        super().__init__(
            path / "my project", device, Path(__file__).parent / "auto", ["--approx-technique=table"]
        )
        self.count, self.caches = device.pick(real=1 << 24, simulated=2048), path / "caches"
        self.waves = self.path / "waves.cu"
        self.waves.write_bytes(
            self.waves.read_bytes().replace(b"\n", b"\r\n").replace(b"Costly", b"Co\xfbteux")
        )
        self.waves.chmod(0o640)
        self.make = shlex.join(
            ["make", "-j2", f"NVCC={shlex.join([str(toolkit.approxcc_path()), *self.flags])}"]
        )
        self.options = [*SOURCES, "--build", self.make, "--run", f"./program {self.count} 1"]
        self.tuning = [
            *self.options,
            "--validate",
            f"./program {self.count} 2",
            "--output",
            "-",
            "--error",
            "0.1%",
        ]
        self.original = self.kept_files()

    def kept_files(self):
        """The sources and the store."""
        files = [*self.path.glob("*.cu"), *(self.path / ".approxcc").rglob("*")]
        return {file: (file.read_bytes(), file.stat().st_mode) for file in files if file.is_file()}

    def auto(self, *more):
        return self.approxcc("auto", *self.tuning, *more, XDG_CACHE_HOME=str(self.caches))

    def numbers_of_a_build(self, seed=1):
        self.run("sh", "-c", self.make)
        return self.numbers(self.count, seed)

    def kill_auto_after_a_trial(self):
        command = ["env", f"XDG_CACHE_HOME={self.caches}", "SIMULATOR_SMS=1", toolkit.approxcc_path(), "auto"]
        words = [*command, *self.tuning, "--", *self.flags]
        with subprocess.Popen(words, cwd=self.path, stderr=subprocess.PIPE, text=True) as process:
            next(line for line in process.stderr if "trial 1" in line)
            process.send_signal(signal.SIGTERM)
        assert process.returncode != 0


@pytest.fixture(scope="module")
def project(device, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("auto"), device)
    project.exact = project.numbers_of_a_build()
    return project


@pytest.fixture(scope="module")
def killed(project):
    project.kill_auto_after_a_trial()
    return project.kept_files(), project.numbers_of_a_build()


@pytest.fixture(scope="module")
def applied(project, killed):
    done = project.auto("--apply", "--json")
    return json.loads(done.stdout) | {"progress": done.stderr}


def test_a_run_rules_out_the_kernel_that_it_does_not_launch(project):
    date = project.waves.stat().st_mtime_ns
    estimated = json.loads(project.approxcc("suggest", *SOURCES, "--json").stdout)["suggestions"]
    measured = json.loads(project.approxcc("suggest", *project.options, "--json").stdout)["suggestions"]
    assert [each["name"] for each in estimated] == ["idle_loop", "waves_block"]
    assert [each["name"] for each in measured] == ["waves_block"]
    assert 0.7 < measured[0]["share"] < 1
    assert (project.kept_files(), project.waves.stat().st_mtime_ns) == (project.original, date)


def test_a_killed_run_changes_nothing_and_the_next_build_is_exact(project, killed):
    files, numbers = killed
    assert files == project.original
    assert list(numbers) == list(project.exact)


def test_it_resumes(applied):
    assert ", from the cache: " in applied["progress"]
    assert "profiling" not in applied["progress"]


def test_applying_only_adds_lines(project, applied):
    lines = project.original[project.waves][0].splitlines(keepends=True)
    pragma = b"#pragma approx name(waves_block) error(0.1%)\r\n"
    expected = b"".join([*lines[:5], pragma, b"  {\r\n", *lines[5:9], b"  }\r\n", *lines[9:]])
    assert project.kept_files()[project.waves] == (expected, project.original[project.waves][1])
    assert "\n+" + pragma.decode() in applied["diff"]
    assert not list((project.caches / "approxcc/auto").iterdir())


def test_an_ordinary_build_is_the_measured_program(project, applied):
    (choice,) = applied["record"]["choices"]
    assert choice["speed_up"] > 1.5
    assert project.numbers_of_a_build(seed=3) == pytest.approx(reference(3), rel=BUDGET)
    errors = np.abs(project.numbers_of_a_build() / project.exact - 1)
    assert 0 < errors.max() == pytest.approx(choice["error"], rel=0.3)
    (region,) = project.regions("waves.cu")
    assert (region["state"], region["tuned"]["speed_up"]) == (
        "approximated",
        pytest.approx(choice["speed_up"]),
    )
    assert applied["record"]["command"].startswith("approxcc tune main.cu waves.cu --build")


def test_the_report_shows_each_kernel_before_and_after(project, applied):
    record = applied["record"]
    before, after = (record["trials"][index]["kernels"] for index in (0, record["choices"][0]["trial"]))
    assert (list(before), list(after), list(record["other_kernels"])) == (["waves"], ["waves"], ["fill"])
    assert before["waves"] > 1.5 * after["waves"]
    page = project.approxcc("report", *SOURCES).stdout
    assert all(part in page for part in ("time went", ">waves<", ">fill<"))


def test_a_second_run_leaves_the_pragma_alone(project, applied):
    files = project.kept_files()
    assert (
        project.auto("--apply").stdout == "Nothing here is worth it: its costly code has pragmas already.\n"
    )
    assert project.kept_files() == files


def project_with_callee_elsewhere(device, tmp_path):
    folder = Folder(
        tmp_path, device, Path(__file__).parent / "auto", ["--approx-technique=table", "-rdc=true"]
    )
    folder.edit("waves.cu", "cosf(x * k / 30) / (k * k)", "term(x, k)")
    folder.edit(
        "waves.cu", "__global__ void waves", "__device__ float term(float, int);\n__global__ void waves"
    )
    (tmp_path / "term.cu").write_text(
        "__device__ float term(float x, int k) { return cosf(x * k / 30) / (k * k); }\n"
    )
    return folder


@toolkit.wide
def test_a_region_may_call_into_another_file(device, tmp_path):
    folder = project_with_callee_elsewhere(device, tmp_path)
    sources, count = [*SOURCES, "term.cu"], device.pick(real=1 << 24, simulated=2048)
    options = ["--run", f"{{}} {count} 1", "--output", "-", "--error", "0.1%", "--apply", "--json"]
    done = folder.approxcc("auto", *sources, *options, XDG_CACHE_HOME=str(tmp_path / "caches"))
    assert json.loads(done.stdout)["record"]["choices"][0]["speed_up"] > 1.5
    folder.build(*sources, "--approx-strict")
    assert folder.numbers(count, 3) == pytest.approx(reference(3), rel=BUDGET)


@toolkit.wide
def test_a_build_that_hides_the_other_file_is_named_as_the_cause(device, tmp_path):
    folder = project_with_callee_elsewhere(device, tmp_path)
    folder.edit("Makefile", "waves.o", "waves.o term.o")
    make = shlex.join(["make", "-j2", f"NVCC={shlex.join([str(toolkit.approxcc_path()), *folder.flags])}"])
    options = ["--build", make, "--run", "./program 2048 1", "--output", "-"]
    done = folder.approxcc("auto", *SOURCES, "term.cu", *options, XDG_CACHE_HOME=str(tmp_path / "caches"))
    assert "which a compile of one file does not see" in done.stdout


def test_a_resumed_run_tries_the_same_code_whatever_its_profile_shows(device, tmp_path):
    folder = Folder(tmp_path, device, Path(__file__).parent / "auto", ["--approx-technique=table"])
    # The code looks dear, but no call enters its loop.
    folder.edit("waves.cu", "k <= 60", "k <= 60 && x > 2")
    folder.edit("waves.cu", "damped + logf(sum)", "sum + x")
    folder.edit("waves.cu", "const float damped = sum * expf(-x) + sinf(sum) * cosf(x) / 8;", "")
    options = ["auto", *SOURCES, "--run", "{} 2048 1", "--output", "-", "--prepare"]
    first, again = (folder.approxcc(*options, XDG_CACHE_HOME=str(tmp_path / "caches")).stderr for _ in "12")
    assert "profiling" in first
    (tried,) = (line for line in first.splitlines() if "trying" in line)
    assert tried in again.splitlines()
