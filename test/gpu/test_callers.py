"""Calls that are differenced, or that end an unbounded loop, run exactly while the others do not."""

from pathlib import Path

import numpy as np
import pytest
import toolkit
from folder import Folder

SOURCES = Path(__file__).parent / "callers"
HARMLESS = ["plain", "wrapped", "functor", "member", "statement"]
MAGNIFIED = [
    "slope",
    "curvature",
    "wrapped_slope",
    "functor_slope",
    "member_slope",
    "statement_slope",
    "root",
]


@pytest.fixture(scope="module")
def built(tmp_path_factory, device):
    folder = Folder(tmp_path_factory.mktemp("callers"), device, SOURCES)
    folder.said = folder.build("program.cu").stderr
    return folder


def check_errors(folder, program):
    printed = folder.run(f"./{program}", SIMULATOR_STEP_LIMIT="20000000").stdout
    errors = {name: float(error) for name, error in map(str.split, printed.splitlines())}
    assert list(errors) == HARMLESS + MAGNIFIED
    assert all(1e-6 < errors[name] < 0.1 for name in HARMLESS), errors
    assert all(errors[name] < 1e-7 for name in MAGNIFIED), errors


def test_only_the_magnified_calls_are_exact(built):
    check_errors(built, "program")


def test_the_compile_says_so_once_for_each_region(built):
    assert built.said.count("runs exactly in this call") == 2
    assert "warning" not in built.said


@toolkit.wide
def test_run_time_control_leaves_them_exact(built):
    built.build("program.cu", "--approx-control", "--approx-strict", program="controlled")
    check_errors(built, "controlled")


def test_the_rewritten_source_does_the_same(built, nvcc, device, tmp_path):
    shown = Folder(tmp_path, device, SOURCES)
    (tmp_path / "changes.diff").write_text(built.approxcc("rewrite", "program.cu", "--diff").stdout)
    shown.run("patch", "-p1", "-i", "changes.diff")
    shown.run(nvcc, device.arch, "program.cu", "-I", toolkit.RUNTIME, "-o", "rewritten")
    check_errors(shown, "rewritten")


def test_only_the_kernel_with_exact_calls_cannot_be_deferred(built):
    glow = built.regions("program.cu")[0]
    assert glow["state"] == "approximated"
    assert {call["cause"] for call in glow["exact_calls"]} == {"difference", "loop"}
    (reason,) = glow["not_deferred"]
    assert "in the kernel 'useAll', this call must stay exact" in reason


def test_only_a_tuning_of_the_result_approximates_differences(tmp_path, device):
    folder = Folder(tmp_path, device, SOURCES)
    count = device.pick(real=1 << 22, simulated=256)
    tune = ["tune", "rise.cu", "--run", f"{{}} {count} 0.9", "--error", "5%"]
    folder.build("rise.cu", "--approx-strict")
    exact = folder.numbers(count, 0.9)

    assert "is differenced" in folder.approxcc(*tune).stdout
    assert folder.regions("rise.cu")[0]["state"] == "exact"

    folder.approxcc(*tune, "--output", "-")
    (region,) = folder.regions("rise.cu")
    assert (region["state"], region["exact_calls"]) == ("approximated", [])
    assert '"covers_differences": true' in folder.stored()
    folder.build("rise.cu", "--approx-strict")
    assert 0 < np.linalg.norm(folder.numbers(count, 0.9) - exact) < 0.05 * np.linalg.norm(exact)

    folder.edit("rise.cu", "- curve(x);", "- curve(x + 0.99f * width);")
    assert folder.regions("rise.cu")[0]["state"] == "exact"
