"""Matrix regions from the profile to the result, against fp64. Without a GPU they run on the simulator."""

import matrix_cases as cases
import numpy as np
import pytest
import toolkit
from matrix_project import BANDS, Project, relative_error

BUDGET = 1e-3
# An error above this shows that a launch was tiled in fp16, and one below it that it ran exactly.
EXACT = 2e-6

PROFILED_GEMM = (150, 140, 70)


@pytest.fixture(scope="module")
def project(approxcc, device, tmp_path_factory):
    project = Project(approxcc, device, tmp_path_factory.mktemp("matrix"), "core.cu")
    shapes = [
        cases.pointwise(70, 40, 50),
        cases.pointwise(70, 40, 50, grid_rows=2),
        cases.pointwise(24, 32, 32),
    ]
    shapes += [cases.smooth(30, 9, 20), cases.gather(30, 20, 24)]
    project.profiled = project.profile([cases.gemm(*PROFILED_GEMM), cases.weigh(2, 70, 48), *shapes])
    project.command("fit")
    project.found = project.regions()
    project.program = project.build("fp16 64x64x32")
    return project


def test_the_profile_measures_the_error_that_ships(project):
    assert {region["state"] for region in project.found.values()} == {"approximated"}
    fit = project.fit_of(project.found["gemm"])
    assert fit["fp16"]["held_out_error"] == pytest.approx(project.error(cases.gemm(*PROFILED_GEMM)), rel=0.05)
    assert (
        fit["split"]["held_out_error"]
        < 1e-5
        < fit["tf32"]["held_out_error"]
        < BUDGET
        < fit["bf16"]["held_out_error"]
    )
    assert not fit["choice"].startswith("bf16")
    assert fit["fp16"]["redone_share"] == 0
    assert [fit["workloads"][0][size] for size in ("rows", "columns", "terms")] == list(PROFILED_GEMM)


def test_a_kernel_may_have_no_parameters(approxcc, device, tmp_path):
    source, program = toolkit.ROOT / "test/gpu/matrix/globals.cu", tmp_path / "program"
    flags = [device.quick_arch, *device.hasty, "--approx-force", f"--approx-store={tmp_path}/store"]
    toolkit.run([approxcc, "profile", source, "--run", "{}", "--", *flags])
    said = toolkit.run([approxcc, source, *flags, "-o", program]).stderr
    assert "'multiply' is approximated" in said
    assert "warning" not in said
    index = np.arange(32 * 32).reshape(32, 32)
    row, term = np.divmod(index, 32)
    exact = ((term % 8 < row) / (index + 1) / np.maximum(row, 1)) @ (1 / (index + 2))
    found = np.array(toolkit.run([program]).stdout.split(), float).reshape(32, 32)
    assert np.linalg.norm(found - exact) < BUDGET * np.linalg.norm(exact)


def test_the_profile_computes_every_metric_as_defined(project):
    """It reads the cache's report of the one launch of gemm, whose floor is 1."""
    case = cases.gemm(*PROFILED_GEMM)
    error, exact = np.abs(project.run(case) - case.expected), np.abs(case.expected)
    relative = error / np.maximum(exact, 1)
    for file in project.store.glob("cache/samples/*.matrix"):
        report = file.read_bytes().split(b"\n", 1)[1]
        if tuple(np.frombuffer(report, np.int64, 2, offset=24)) == PROFILED_GEMM[:2]:
            halves = np.frombuffer(report, np.float64, 48, offset=56).reshape(4, 2, 6)[2]
    averages = [
        relative_error(error + exact, exact),
        error.sum() / exact.sum(),
        relative.mean(),
        np.quantile(relative, 0.99),
    ]
    assert halves[:, :4].mean(0) == pytest.approx(averages, rel=0.05)
    assert halves[:, 4:].max(0) == pytest.approx([relative.max(), error.max()], rel=0.01)


@pytest.mark.parametrize(
    ("sizes", "options"),
    [
        ((1, 20, 40), {}),
        ((3, 200, 1), {}),
        ((65, 63, 33), {}),
        ((128, 128, 96), {}),
        ((128, 128, 100), {}),
        ((128, 64, 64), {"shift": 1}),
        ((64, 64, 64), {"pitch": 66}),
        ((64, 64, 40), {"pitch": 64}),
    ],
)
def test_any_size_and_alignment_works(project, sizes, options):
    assert EXACT < project.error(cases.gemm(*sizes, **options)) < BUDGET


@pytest.mark.parametrize("make", [cases.gemm, cases.smooth, cases.gather])
def test_random_sizes_work(project, make):
    """The simulator stops at a read past an array, such as that of a dead row's index."""
    random = np.random.default_rng(1)
    for multiple in (1, 1, 4, 4):
        sizes = [int(size) for size in multiple * random.integers(2, 140 // multiple, 3)]
        assert EXACT < project.error(make(*sizes)) < BUDGET, sizes


@pytest.mark.parametrize(
    ("target", "precisions"),
    [
        ([], ["split", "tf32", "fp16", "bf16", "tf32"]),
        # Turing splits in the place of tf32 and bf16. The macro leaves the layout of fragments to wmma.
        (["-arch=compute_75", "-DAPPROXCC_MMA_SYNC"], ["fp16", "bf16", "tf32", "split", "fp16"]),
        ([toolkit.WARPGROUPS], ["fp16", "bf16", "fp16", "bf16", "fp16"]),
    ],
    ids=["own", "turing", "warpgroups"],
)
def test_each_precision_and_tile_has_its_error(project, device, target, precisions):
    """test_matrix_shapes.py tries each pair of them with each kernel."""
    if toolkit.WARPGROUPS in target:
        toolkit.require_hopper(device)
    tiled = [
        (cases.gemm(150, 137, 75), "128x128x32"),
        (cases.weigh(2, 150, 48), "64x64x64"),
        (cases.smooth(150, 22, 70), "128x64x32"),
        (cases.gather(70, 132, 72), "64x128x32"),
        (cases.pointwise(70, 40, 50), "16x64x64"),
    ]
    pairs = list(zip(tiled, precisions, strict=True))
    settings = {case.kernel: f"{precision} {tile}" for (case, tile), precision in pairs}
    program = project.build(settings, flags=[*target, "--approx-force"] if target else project.quick_flags)
    for (case, _), precision in pairs:
        low, high = BANDS["split" if "compute_75" in str(target) and precision != "fp16" else precision]
        assert low < project.error(case, program=program) < high, settings[case.kernel]


def test_a_small_grid_leaves_the_rest_alone(project):
    case = cases.gemm(100, 90, 40, grid=(3, 5, 1))
    result = project.run(case)
    assert np.array_equal(result[40:], case.output[40:])
    assert np.array_equal(result[:, 48:], case.output[:, 48:])
    assert EXACT < relative_error(result, case.expected) < BUDGET


def test_a_bound_that_depends_on_the_row_reads_nothing_beyond_it(project):
    assert EXACT < project.error(cases.weigh(3, 130, 40)) < BUDGET
    # The grid ends at row 20, so no thread reads a later value, and the allocation may end there.
    case = cases.weigh(1, 70, 48)
    case.grid, case.arguments[1] = (20, 1, 1), case.arguments[1][:20].copy()
    case.expected[:, 20:] = cases.UNTOUCHED
    assert project.error(case) < BUDGET


@pytest.mark.parametrize(("left", "right"), [(1e-12, 1), (1e9, 1e9), (1e30, 1e-30), (1e-34, 1e30)])
def test_operands_outside_the_range_of_fp16_are_scaled(project, left, right):
    a, b = cases.normal(1, 70, 80) * np.float32(left), cases.normal(2, 80, 64) * np.float32(right)
    assert project.error(cases.gemm_of(a, b, beta=0)) < BUDGET


def test_operands_may_grow_along_the_reduction(project):
    growth = np.logspace(-9, 9, 128, dtype=np.float32)
    a, b = cases.normal(1, 64, 128), cases.normal(2, 128, 64)
    assert EXACT < project.error(cases.gemm_of(a * growth, b, beta=0)) < BUDGET
    # Here every term counts alike, though half of each operand vanishes beside its other half.
    assert project.error(cases.gemm_of(a * growth, b / growth[:, None], beta=0)) < BUDGET


def test_a_row_that_vanishes_beside_the_others_is_right(project):
    scales = np.logspace(-20, 6, 64, dtype=np.float32)[:, None]
    case = cases.gemm_of(cases.normal(1, 64, 96) * scales, cases.normal(2, 96, 70), beta=0)
    assert relative_error(project.run(case), case.expected, axis=1).max() < BUDGET


def test_a_row_of_subnormal_floats_is_right(project):
    a, b = cases.normal(1, 20, 40), cases.normal(2, 40, 24) * np.float32(1e20)
    a[7] *= np.float32(1e-43)
    case = cases.gemm_of(a, b, beta=0)
    assert relative_error(project.run(case), case.expected, axis=1).max() < BUDGET


def test_nan_and_infinity_reach_only_their_own_outputs(project):
    a, b = cases.normal(1, 70, 64), cases.normal(2, 64, 70)
    a[3, 5], a[66, 60], b[7, 9] = np.nan, np.inf, -np.inf
    case = cases.gemm_of(a, b)
    result, finite = project.run(case), np.isfinite(case.expected)
    assert np.array_equal(result[~finite], case.expected[~finite], equal_nan=True)
    assert relative_error(result[finite], case.expected[finite]) < BUDGET


def test_a_nan_leaves_the_other_rows_tiled(project):
    a = cases.normal(1, 20, 40)
    a[0, 0] = np.nan
    case = cases.gemm_of(a, cases.normal(2, 40, 24))
    assert EXACT < relative_error(project.run(case)[1:], case.expected[1:]) < BUDGET


def test_a_term_that_a_row_skips_does_not_poison_it(project):
    case = cases.weigh(1, 70, 48)
    case.arguments[1][40, 0, 7] = np.inf
    result = project.run(case)
    assert relative_error(result[:, :40], case.expected[:, :40]) < BUDGET
    assert np.isinf(result[0, 40:, 7]).all()


def test_a_stated_contraction_keeps_the_epilogue(project):
    assert EXACT < project.error(cases.pointwise(70, 40, 50)) < BUDGET


@pytest.mark.parametrize("case", [cases.pointwise(70, 40, 50, relu=False), cases.pointwise(33, 21, 49)])
def test_a_stated_contraction_serves_a_new_shape(project, case):
    assert EXACT < project.error(case) < BUDGET
    assert project.said == ""


def test_a_shape_for_which_the_statement_is_wrong_runs_exactly(project):
    assert "its matmul() writes 1520 elements that the kernel does not" in project.profiled.stderr
    assert project.error(cases.pointwise(70, 40, 50, grid_rows=2)) < EXACT
    assert "launches of 'pointwise' run exactly" in project.said


@pytest.mark.parametrize("argument", [0, 2, 3], ids=["operand", "bias", "output"])
def test_the_check_of_a_shape_stays_within_the_allocations(project, argument):
    """The grid covers a part of what is stated, and one array ends there."""
    case = cases.pointwise(40, 40, 20, grid_rows=1)
    case.grid, case.expected[:, 16:] = (1, 1, 1), cases.UNTOUCHED
    case.arguments[argument] = case.arguments[argument][:16].copy()
    case.output = case.arguments[3]
    case.expected = case.expected[: len(case.output)]
    assert project.error(case) < EXACT


def test_zeros_do_not_pass_for_a_check(project, device):
    case = cases.pointwise(20, 20, 20)
    case.arguments[0][:] = 0
    project.run(case, SIMULATOR_TRACE="1")
    assert not device.is_simulated or ("runStatement" in project.said and "tiled" not in project.said)


def test_an_output_that_overlaps_an_operand_is_made_exactly(project):
    """The output starts in the last row of the weights, which only meets zeros."""
    case = cases.pointwise(24, 32, 32)
    assert project.error(case) > EXACT
    a = case.arguments[0]
    a[:, -1] = 0
    both = np.concatenate([case.arguments[1].ravel(), np.zeros(23 * 32, np.float32)])
    expected = np.maximum(cases.wide(a) @ cases.wide(case.arguments[1]) + case.arguments[2], 0)
    case.arguments[1], case.arguments[3], case.output = both, cases.View(both, 31 * 32), both
    assert relative_error(project.run(case)[31 * 32 :], expected.ravel()) < EXACT
