"""The packed schedule, with cuBLASLt and with our own product, against fp64."""

import functools
import os
from unittest import mock

import matrix_cases as cases
import numpy as np
import pytest
import toolkit
from matrix_project import BANDS, Project, relative_error

from programs.references import each_error

BUDGET = 0.002
TYPES = {"plain": np.float32, "flipped": np.float64}
FP16 = "fp16 64x64x32 packed"
ACCURATE = {"plain": "split 64x64x32 packed", "flipped": "fp64 packed"}
each_kernel = pytest.mark.parametrize("kernel", TYPES)
each_product = pytest.mark.parametrize("library", [{}, {"APPROXCC_CUBLASLT": ""}], ids=["library", "own"])


def product(kernel, x, w, first=0):
    """The program adds half of it, twice. What the kernel does not read is NaN."""
    x, w = (np.array(one, TYPES[kernel], ndmin=3) for one in (x, w))
    expected = cases.wide(x[:, :, first:]) @ cases.wide(w[:, first:])
    x[:, :, :first] = w[:, :first] = np.nan
    y = np.zeros(expected.shape, x.dtype)
    stored = [one.transpose(0, 2, 1).copy() for one in (x, w)] if kernel == "flipped" else [x, w]
    grid = (cases.blocks(y.shape[2], 16), cases.blocks(y.shape[1], 8), len(y))
    return cases.Case(kernel, grid, (16, 8, 1), [*stored, y, *y.shape[1:], first, x.shape[2]], y, expected)


def random(kernel, batches=1, rows=40, columns=48, terms=64, first=0):
    x, w = (
        cases.normal(1, batches, rows, terms, dtype=float),
        cases.normal(2, batches, terms, columns, dtype=float),
    )
    return product(kernel, x, w, first)


@pytest.fixture(scope="module")
def project(approxcc, device, tmp_path_factory):
    project = Project(approxcc, device, tmp_path_factory.mktemp("packed"), "packed.cu")
    with mock.patch.dict(os.environ, APPROXCC_PACK="1"):
        project.profile([random(kernel) for kernel in TYPES])
    project.command("fit")
    return project


def runner(project, setting, flags=None):
    program = project.build(setting, flags or project.quick_flags)
    return functools.partial(project.run, program=program, APPROXCC_PACK="1", SIMULATOR_TRACE="1")


@pytest.fixture(scope="module")
def in_fp16(project):
    return runner(project, FP16)


@pytest.fixture(scope="module")
def accurately(project):
    return runner(project, ACCURATE)


@each_kernel
@each_product
@pytest.mark.parametrize("sizes", [(1, 1, 9, 3, 0), (2, 133, 70, 77, 5), (1, 64, 132, 200, 4)])
def test_any_size_works(project, device, in_fp16, kernel, library, sizes):
    case = random(kernel, *sizes)
    assert 3e-5 < relative_error(in_fp16(case, **library), case.expected) < BANDS["fp16"][1]
    if device.is_simulated:
        assert ("cublasLtMatmul" in project.said, "multiplyPacked" in project.said) == (
            not library,
            bool(library),
        )


@each_product
@pytest.mark.parametrize(("kernel", "bound"), [("plain", BANDS["split"][1]), ("flipped", 1e-15)])
def test_split_and_fp64_are_accurate(project, device, accurately, kernel, bound, library):
    case = random(kernel, 2, 70, 67, 90, 3)
    assert relative_error(accurately(case, **library), case.expected) < bound
    assert not device.is_simulated or "finishSums" in project.said


def test_long_sums_are_made_in_parts(project, device, accurately):
    case = product("plain", np.abs(cases.normal(1, 2, 4200)), np.abs(cases.normal(2, 4200, 3)))
    assert relative_error(accurately(case), case.expected) < 2e-5
    assert not device.is_simulated or project.said.count("cublasLtMatmul") == 2 * 2 * 3


@each_kernel
def test_the_profile_measures_the_error_that_ships(project, in_fp16, kernel):
    case, fit = random(kernel), project.fit_of(project.regions()[kernel])
    assert fit["packed_fp16"]["held_out_error"] == pytest.approx(
        each_error(case.expected, in_fp16(case)), rel=0.25
    )
    assert fit["packed_split"]["held_out_error"] < 1e-5
    assert fit.get("packed_fp64", {"held_out_error": 0})["held_out_error"] < 1e-14
    assert ("packed_fp64" in fit) == (kernel == "flipped")


@each_kernel
def test_each_line_keeps_its_accuracy_whatever_its_size(in_fp16, kernel):
    x = cases.normal(1, 40, 64) * np.logspace(-9, 3, 40)[:, None]
    case = product(kernel, x, cases.normal(2, 64, 48) * np.logspace(14, 4, 48))
    errors = (
        np.abs(in_fp16(case) - case.expected)[0]
        / np.outer(np.logspace(-9, 3, 40), np.logspace(14, 4, 48))
        / 8
    )
    assert np.median(errors, axis=0).min() > 5e-5 and np.median(errors, axis=1).min() > 5e-5
    assert errors.max() < 2e-3


@pytest.mark.parametrize("scale", [1e-200, 1e-42, 1e60])
def test_doubles_outside_the_range_of_a_float_are_right(in_fp16, scale):
    case = product("flipped", scale * cases.normal(1, 9, 20, dtype=float), cases.normal(2, 20, 9))
    assert relative_error(in_fp16(case), case.expected) < 1e-3


def test_a_value_that_vanishes_in_its_line_still_counts(in_fp16):
    x, w = cases.normal(1, 40, 64), cases.normal(2, 64, 48)
    x[:, 7] *= 1e-12
    w[:, 5] = np.arange(64) == 7
    case = product("plain", x, w)
    assert np.abs(in_fp16(case) / case.expected - 1)[0, :, 5].max() < 1e-6


@pytest.mark.filterwarnings("ignore:invalid value")
def test_nan_and_infinity_reach_only_their_own_outputs(in_fp16):
    x, w = cases.normal(1, 40, 64), cases.normal(2, 64, 48)
    x[3, 5], x[36, 60], w[7, 9] = np.nan, np.inf, -np.inf
    case = product("plain", x, w)
    result, finite = in_fp16(case), np.isfinite(case.expected)
    assert np.array_equal(result[~finite], case.expected[~finite], equal_nan=True)
    assert 1e-4 < relative_error(result[finite], case.expected[finite]) < 1e-3


@pytest.mark.parametrize("level", [1, 3, 10, 300, 1e5])
def test_sums_that_cancel_keep_their_budget(in_fp16, level):
    half = cases.normal(2, 32, 48)
    case = product("flipped", cases.normal(1, 40, 64, dtype=float) + level, np.concatenate([half, -half]))
    assert each_error(case.expected, in_fp16(case)) < 1.25 * BUDGET


def test_no_sum_of_random_data_is_redone(in_fp16):
    case = random("flipped", rows=64, columns=64)
    assert np.abs(in_fp16(case) - case.expected).min() > 1e-11


def test_a_small_grid_reads_and_writes_no_further(in_fp16):
    case = random("plain")
    case.grid, case.arguments[0] = (2, 3, 1), case.arguments[0][:, :24].copy()
    case.expected[:, 24:] = case.expected[:, :, 32:] = 0
    assert 1e-4 < relative_error(in_fp16(case), case.expected) < 1e-3


@each_product
def test_a_graph_replays_it(project, device, in_fp16, library):
    case = random("plain")
    assert 1e-4 < relative_error(in_fp16(case, AS_GRAPH="1", **library), case.expected) < 1e-3
    assert not device.is_simulated or project.said.count("finishSums") == 2


@pytest.mark.parametrize(
    "variables",
    [{"APPROXCC_PACK": ""}, {"APPROXCC_SCRATCH_MB": "1"}, {"SIMULATOR_FAIL": "cudaMallocFromPoolAsync"}],
)
def test_the_tile_serves_a_small_launch_and_one_with_no_memory(project, device, in_fp16, variables):
    case = random("plain")
    assert 1e-4 < relative_error(in_fp16(case, **variables), case.expected) < 1e-3
    assert not device.is_simulated or ("tiled" in project.said and "packOperands" not in project.said)


@each_kernel
def test_turing_has_its_own_product_too(project, in_turing, kernel):
    case = random(kernel)
    assert relative_error(in_turing(case, APPROXCC_CUBLASLT=""), case.expected) < BANDS["split"][1]


@pytest.fixture(scope="module")
def in_turing(project):
    return runner(project, ACCURATE, ["-arch=compute_75", "--approx-force"])


def test_warpgroups_make_the_product_in_code_for_hopper_alone(project, device):
    toolkit.require_hopper(device)
    run = runner(project, FP16, [toolkit.WARPGROUPS, *device.hasty, "--approx-force"])
    for kernel in TYPES:
        for case in (random(kernel), random(kernel, 2, 133, 277, 77, 5)):
            assert (
                BANDS["fp16"][0]
                < relative_error(run(case, APPROXCC_CUBLASLT=""), case.expected)
                < BANDS["fp16"][1]
            )


@each_product
@pytest.mark.parametrize("tool", ["memcheck", "racecheck"])
def test_compute_sanitizer_finds_nothing(sanitizer, project, tool, library):
    program = project.build({"plain": FP16, "flipped": "fp64 packed"})
    with mock.patch.dict(os.environ, APPROXCC_PACK="1", **library):
        for case in (random(kernel, 2, 133, 277, 77, 5) for kernel in TYPES):
            assert relative_error(project.run(case, program, sanitizer=tool), case.expected) < 1e-3


@each_kernel
@each_product
def test_a_product_of_several_slabs(gpu, in_fp16, kernel, library):
    for case in (random(kernel, 1, 5000, 4100, 70), random(kernel, 70, 500, 520, 30)):
        assert relative_error(in_fp16(case, **library), case.expected) < BANDS["fp16"][1]
