"""Every file of runtime/approxcc really runs.

One program is recorded, run on the CPU, and then timed and controlled at once. The simulator tells which
lines ran on the device, and gcov which ran on the host.
"""

import io
import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import toolkit
import trials
from folder import Folder

HEADERS = (toolkit.RUNTIME / "approxcc").resolve()
# No program includes these. They speak to ccache and sccache, which test/lit/nvcc tries.
FOR_COMPILER_CACHES = "caches/"
# It needs Thrust, and test_layouts.py counts its launches.
FOR_ALGORITHMS = "deferred/algorithm.h"
# A controlled build never leaves its passes out. test_deferred.py counts those of crowded launches.
FOR_CROWDED_LAUNCHES = "deferred/crowding.h"
# More matrix regions are dear to profile. test_matrix.py, _forms.py, _packed.py and _new_shapes.py run these.
FOR_MATRICES = (
    "matrix/distance.h",
    "matrix/copies.h",
    "matrix/parts.h",
    "matrix/stream.h",
    "matrix/warpgroup.h",
    "matrix/packed/",
    "matrix_packed.h",
    "matrix/workspace.h",
    "matrix/check/",
    "registry/launch_counts.h",
)
# They need cuBLAS, and test_library_calls.py runs them.
FOR_LIBRARY_CALLS = ("library_call", "matrix/offset.h")
CALLS, SIDE = 4096, 24
# Now and then, the region's square root in fp16 rounds the other way.
EXACT = 5e-5

# nvcc and the sampler both compile through it.
HOST_COMPILER = """#!/bin/sh
export SUNPRO_DEPENDENCIES={folder}/included
exec {compiler} --coverage -dumpdir {folder}/$$- "$@" -O0 -Wl,--wrap=_exit,{folder}/exit.o
"""
# The sampler's workers leave through _exit, which would not save their counts.
SAVING_EXIT = "void exit(int); void __wrap__exit(int status) { exit(status); }"


def curve(x):
    in_half = np.sqrt(x.astype(np.float16).astype(float)).astype(np.float16)
    return np.sqrt(x) + np.cos(np.pi * x / 8) + 0.3 * x + in_half + np.where(x < 2, 2, 1)


def error(found, exact):
    return np.linalg.norm(found - exact) / np.linalg.norm(exact)


def lines_of(printed):
    return [np.array(line.split(), float) for line in printed.splitlines()]


def product_of(x):
    a, b = x[: 2 * SIDE * SIDE].reshape(2, SIDE, SIDE)
    return (a @ b).ravel()


@pytest.fixture(scope="module")
def runs(simulator, approxcc, tmp_path_factory):
    traces = tmp_path_factory.mktemp("traces")
    (traces / "g++").write_text(HOST_COMPILER.format(folder=traces, compiler=shutil.which("g++")))
    (traces / "g++").chmod(0o755)
    toolkit.run(["g++", "-xc", "-c", "-", "-o", traces / "exit.o"], input=SAVING_EXIT)
    flags = ["--approx-force", "-lineinfo", "-ccbin", traces / "g++"]
    runs = Folder(tmp_path_factory.mktemp("headers"), simulator, Path(__file__).parent / "headers", flags)
    runs.flags[0] = "-arch=compute_90"  # The simulator would not read machine code.
    runs.traces, traced = traces, {"SIMULATOR_COVERAGE": str(traces / "device")}

    runs.approxcc("profile", "program.cu", "--run", "{} > recorded", **traced)
    runs.sampled = runs.approxcc("profile", "block.cu", **traced).stdout.split()[-1]
    runs.approxcc("fit", "program.cu")
    (runs.path / "calls.csv").write_text("x\n0.3\n2.6\n7.7\n")
    runs.evaluated = runs.approxcc("eval", "program.cu", "--region", "curve", "--input", "calls.csv").stdout

    # Only a model that differs from the built-in one is read from memory.
    (file,) = (runs.path / ".approxcc").glob("*.curve.*.json")
    fitted = file.read_text()
    raised = json.loads(fitted)
    for candidate in raised["variants"][0]["candidates"]:
        candidate["outputs"][0] |= {"center": candidate["outputs"][0]["center"] + 0.01}
    file.write_text(json.dumps(raised))
    runs.approxcc("export", "program.cu", "--region", "curve", "-o", "raised.model")
    file.write_text(fitted)

    # Unlike split fp16, this precision shows in the result.
    (file,) = (runs.path / ".approxcc").glob("*.multiply.*.json")
    file.write_text(re.sub(r'"choice": "[^"]*"', '"choice": "fp16 64x64x32"', file.read_text()))

    runs.build("program.cu", "--approx-control", **trials.variables(traces, trials.TIME, approximates=True))
    (runs.path / "times").mkdir()
    variables = {"RECORD_FOLDER": "times", "AUDIT": "0.25", "STATS": "statistics.json", "DEFER_FROM": "1"}
    variables = {f"APPROXCC_{name}": value for name, value in variables.items()}
    runs.controlled = runs.run("./program", "raised.model", **variables, **traced).stdout
    return runs


def test_the_recorded_run_is_exact(runs):
    x, product, trips, y = lines_of((runs.path / "recorded").read_text())
    assert error(product, product_of(x)) < 1e-6
    assert error(trips, x[: len(trips)]) < 1e-6
    assert error(y, curve(x)) < EXACT


def test_the_cpu_runs_the_regions_own_code(runs):
    found = np.loadtxt(io.StringIO(runs.evaluated), delimiter=",", skiprows=1, usecols=0)
    assert found == pytest.approx(curve(np.array([0.3, 2.6, 7.7])), rel=1e-6)


def test_the_gpu_runs_a_blocks_own_code(runs):
    samples = np.load(runs.path / runs.sampled)
    assert len(samples) > 100 and samples["y"] == pytest.approx(samples["x"] + 1, rel=1e-6)


def test_the_timed_and_controlled_run_is_within_its_budgets(runs):
    x, product, trips, built_in, loaded, counts = lines_of(runs.controlled)
    inside = x < 2
    assert 1e-6 < error(product, product_of(x)) < 1e-3
    assert error(trips, x[: len(trips)]) < EXACT
    assert EXACT < error(built_in[inside], curve(x)[inside]) < 0.01
    assert np.median(loaded - built_in) == pytest.approx(0.01, rel=0.1)
    for y in (built_in, loaded):
        assert error(y[~inside], curve(x)[~inside]) < EXACT
    assert list(counts) == [2 * CALLS, 2 * np.count_nonzero(~inside)]


def test_the_clock_and_control_both_report_at_exit(runs):
    (times,) = (runs.path / "times").glob("time-*")
    nanoseconds, timed, captured, lost = map(int, times.read_text().splitlines()[0].split())
    # Four launches, of which the first deferred one is interrupted to load each of its two kernels.
    assert nanoseconds > 0 and (timed, captured, lost) == (6, 0, 0)
    regions = json.loads((runs.path / "statistics.json").read_text())["regions"]
    (region,) = (each for each in regions if each["name"] == "curve")
    assert region["calls"]["audited"] == pytest.approx(2 * CALLS / 4, rel=0.15)


def in_runtime(paths):
    files = (Path(os.path.realpath(path)) for path in set(paths))
    return {str(file.relative_to(HEADERS)) for file in files if file.is_relative_to(HEADERS)}


def files_that_ran(traces):
    paths = [line.rpartition(":")[0] for line in (traces / "device").read_text().splitlines()]
    for counts in traces.glob("*.gcda"):
        files = json.loads(toolkit.run(["gcov", "--json-format", "--stdout", counts], cwd=traces).stdout)[
            "files"
        ]
        paths += [file["file"] for file in files if any(line["count"] for line in file["lines"])]
    return in_runtime(paths)


def has_code(name):
    """Whether it defines a function that is not constexpr."""
    text = re.sub(r"//.*", "", (HEADERS / name).read_text())
    return any("constexpr" not in head for head in re.findall(r"([^;{}]*)\)\s*(?:const\s*)?\{", text))


def runtime_files():
    names = {str(file.relative_to(HEADERS)) for file in HEADERS.rglob("*") if file.is_file()}
    return {
        name
        for name in names
        if not name.startswith((FOR_COMPILER_CACHES, FOR_ALGORITHMS, *FOR_MATRICES, *FOR_LIBRARY_CALLS))
    }


def test_every_header_is_part_of_a_program_that_ran(runs):
    included = in_runtime((runs.traces / "included").read_text().split())
    assert runtime_files() - included - files_that_ran(runs.traces) == set()


def test_some_code_of_every_header_ran(runs):
    assert set(filter(has_code, runtime_files())) - files_that_ran(runs.traces) == {FOR_CROWDED_LAUNCHES}
