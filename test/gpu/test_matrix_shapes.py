"""Larger sizes, each pair of precision and tile, and compute-sanitizer. Too slow to simulate."""

import json

import matrix_cases as cases
import numpy as np
import pytest
import toolkit
from matrix_project import BANDS, TILES, Project, relative_error


def core_cases(device):
    sizes = device.pick(real=(1000, 777, 333), simulated=(150, 137, 75))
    return [
        cases.gemm(*sizes),
        cases.gemm(256, 128, 132),
        cases.weigh(3, 150, 48),
        cases.smooth(150, 22, 70),
        cases.gather(150, 132, 72),
        cases.pointwise(140, 128, 64),
    ]


def inferred_cases(device):
    m, n, k = device.pick(real=(300, 277, 133), simulated=(70, 77, 40))
    return [
        cases.transposed(m, n, k),
        cases.batched(3, m, n, k),
        cases.batched(2, 128, 128, 64, np.float16),
        cases.convolve(*device.pick(real=(4, 24, 40, 29, 31), simulated=(2, 5, 20, 9, 7))),
        cases.scores(2, m + 70, 64),
        cases.later(m, 48),
    ]


def stated_cases(device):
    return [
        cases.convolve(*device.pick(real=(4, 24, 40, 29, 31), simulated=(2, 5, 20, 9, 7)), is_flat=True),
        cases.pairs(70, 77, 40),
        cases.misstated(40),
    ]


CASES = {"core": core_cases, "inferred": inferred_cases, "stated": stated_cases}
# Its budget is looser than the others'.
NEIGHBOURS = cases.neighbours(70, 77, 43)


@pytest.fixture(scope="module")
def projects(approxcc, gpu, tmp_path_factory):
    def prepare(named):
        name, folder = named
        project = Project(approxcc, gpu, folder, f"{name}.cu")
        project.cases = CASES[name](gpu)
        project.profile([*project.cases, NEIGHBOURS] if name == "stated" else project.cases)
        project.build()
        return name, project

    return dict(toolkit.in_parallel(prepare, [(name, tmp_path_factory.mktemp(name)) for name in CASES]))


@pytest.mark.parametrize("name", CASES)
def test_the_untuned_choice_meets_the_budget(projects, name):
    project = projects[name]
    for region in project.regions().values():
        assert region["state"] == ("refused" if region["name"] == "misstated" else "approximated")
    errors = {case.kernel: project.error(case) for case in project.cases}
    assert max(errors.values()) < 1e-3, errors


@pytest.mark.parametrize("name", ["inferred", "stated"])
def test_every_kernel_is_really_tiled(projects, name):
    """Rounding to bf16 shows in the error, except where the operands are bf16 already."""
    project = projects[name]
    program = project.build("bf16 64x64x32")
    errors = {case.kernel: project.error(case, program=program) for case in project.cases}
    for kernel, error in errors.items():
        assert error < 1e-6 if kernel in ("scores", "misstated") else 1e-3 < error < 5e-3, errors


def test_a_wrong_statement_is_found_out(projects):
    assert "its matmul() differs from the kernel" in projects["stated"].regions()["misstated"]["reason"]


@pytest.mark.parametrize("scale", [1e-200, 1e-42, 1e60])
def test_doubles_outside_the_range_of_a_float_are_right(projects, scale):
    assert projects["inferred"].error(cases.transposed(40, 70, 33, scale)) < 1e-3


def test_every_precision_and_tile(projects, gpu):
    project = projects["core"]
    every = [f"{precision} {tile}" for precision in BANDS for tile in TILES]
    settings = gpu.pick(real=every, simulated=[every[i] for i in (0, 5, 7, 10, 14, 18)])
    for setting, program in zip(settings, toolkit.in_parallel(project.build, settings), strict=True):
        low, high = BANDS[setting.split()[0]]
        errors = toolkit.in_parallel(
            lambda case, program=program: project.error(case, program=program), project.cases
        )
        assert all(low < error < high for error in errors), (setting, errors)


def test_split_operands_keep_small_rows_accurate(projects):
    scales = np.logspace(-12, 0, 64, dtype=np.float32)[:, None]
    case = cases.gemm_of(cases.normal(1, 64, 96) * scales, cases.normal(2, 96, 70), beta=0)
    project = projects["core"]
    assert (
        relative_error(project.run(case, project.build("split 64x64x32")), case.expected, axis=1).max() < 1e-5
    )


def test_turing_code_splits_in_the_place_of_bf16(projects):
    project = projects["core"]
    program = project.build("bf16 128x64x32", flags=["-arch=sm_75", "--approx-force"])
    assert project.error(project.cases[1], program=program) < BANDS["split"][1]


def test_it_works_without_assuming_the_layout_of_fragments(projects):
    project = projects["core"]
    program = project.build("fp16 64x64x32", flags=[*project.flags, "-DAPPROXCC_MMA_SYNC"])
    low, high = BANDS["fp16"]
    assert all(low < project.error(case, program=program) < high for case in project.cases)


def test_the_tuner_chooses_a_precision_within_the_budget(approxcc, gpu, tmp_path):
    project = Project(approxcc, gpu, tmp_path, "stated.cu")
    case = cases.pairs(*gpu.pick(real=(1024, 1024, 512), simulated=(70, 77, 40)))
    tuned = project.command("tune", "--run", project.run_command([case]), "--error", "0.001%", "--json")
    assert json.loads(tuned.stdout)["choices"][0]["settings"]["pairs"].startswith("split")
    project.build()
    assert project.error(case) < 1e-5
    assert "split" in project.command("report", "--json").stdout


@pytest.mark.parametrize("tool", ["memcheck", "racecheck", "synccheck"])
def test_compute_sanitizer_finds_nothing(sanitizer, projects, tool):
    a = cases.normal(1, 70, 64)
    a[3, 5], a[9] = np.nan, 1e-20 * a[9]
    runs = [(project, case) for project in projects.values() for case in project.cases]
    runs += [(projects["core"], cases.gemm_of(a, cases.normal(2, 64, 70))), (projects["stated"], NEIGHBOURS)]
    results = toolkit.in_parallel(lambda run: run[0].run(run[1], sanitizer=tool), runs)
    for (_, case), result in zip(runs[:-2], results, strict=False):
        assert relative_error(result, case.expected) < 1e-3
