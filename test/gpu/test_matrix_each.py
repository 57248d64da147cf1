"""Matrix regions under the default metric, and sums that cancel on data that the profile never had."""

import functools
import json
import shutil
from pathlib import Path

import matrix_cases as cases
import numpy as np
import pytest
import toolkit
from matrix_project import Project, relative_error

from programs.references import each_error

BUDGET = 0.01
ROWS, COLUMNS, TERMS = 70, 80, 64
TYPES = [np.float32, np.float64]


def product(x, w, dtype=np.float32):
    x, w = x.astype(dtype), w.astype(dtype)
    y = np.zeros((len(x), w.shape[1]), dtype)
    grid = (cases.blocks(y.shape[1], 16), cases.blocks(len(y), 8), 1)
    arguments = [x, w, y, *y.shape, len(w)]
    return cases.Case(np.dtype(dtype).name, grid, (16, 8, 1), arguments, y, cases.wide(x) @ cases.wide(w))


def readings(level, dtype=np.float32, scale=1):
    """Noise round a level, times weights that add up to zero. `level` may have one for each row."""
    half = cases.normal(2, TERMS // 2, COLUMNS)
    noise = cases.normal(1, ROWS, TERMS, dtype=np.float64)
    return product(scale * (noise + np.reshape(level, (-1, 1))), np.concatenate([half, -half]), dtype)


def own_error(case):
    """What the kernel's own type makes of it."""
    x, w = case.arguments[:2]
    return relative_error(
        sum(np.outer(column, row) for column, row in zip(x.T, w, strict=True)), case.expected
    )


@pytest.fixture(scope="module")
def project_with(approxcc, device, tmp_path_factory):
    def make(clauses="", has_doubles=False):
        folder = tmp_path_factory.mktemp("cancelling")
        project = Project(approxcc, device, folder, "cancelling.cu")
        text = project.source.read_text().replace("approx matmul", f"approx matmul {clauses}")
        shutil.copy(project.source.with_name("driver.cuh"), folder)
        project.source = folder / project.source.name
        project.source.write_text(text if has_doubles else text.replace("<double>", "<float>"))
        return project

    return make


@pytest.fixture(scope="module")
def profiled(project_with):
    project = project_with(has_doubles=True)
    project.profile([readings(0, dtype) for dtype in TYPES])
    project.command("fit")
    return project


@pytest.fixture(scope="module")
def built(project_with, profiled):
    """One profile serves every metric. So small a product would get `split`, whose errors are hard to see."""

    @functools.cache
    def make(clauses, setting="fp16 64x64x32"):
        project = project_with(clauses, has_doubles=setting.startswith("fp16"))
        shutil.copytree(profiled.store / "cache", project.store / "cache")
        project.command("fit")
        return functools.partial(project.run, program=project.build(setting, project.quick_flags))

    return make


def fits_of(project):
    (file,) = Path(project.store).glob("*.json")
    return [variant["matrix"] for variant in json.loads(file.read_text())["variants"]]


def fit_to(project, case):
    project.profile([case])
    project.command("fit")
    (fit,) = fits_of(project)
    return fit


def check_tail(measured, found, exact, floor):
    """What was measured is of half of the outputs."""
    relative = np.abs(found - exact) / np.maximum(np.abs(exact), floor)
    tail = measured["tail"]
    assert tail["floor"] == pytest.approx(floor, rel=1e-3)
    assert tail["p999"] == pytest.approx(np.quantile(relative, 0.999), rel=0.15)
    assert tail["p999"] <= tail["worst"] <= 1.01 * relative.max()
    assert (measured["held_out_error"], measured["redone_share"]) == (tail["p999"], 0)


def test_the_profile_measures_each_with_the_median_size_as_its_floor(profiled, built):
    case = readings(0)
    floor = np.median(np.abs(case.expected))
    of_float, of_double = fits_of(profiled)
    for fit in (of_float, of_double):
        check_tail(fit["fp16"], built("")(case), case.expected, floor)
    assert f"floor {floor:.3g}" in profiled.command("regions").stdout


@toolkit.wide
def test_a_clause_gives_another_floor(project_with, built):
    case = readings(0)
    check_tail(fit_to(project_with("floor(20)"), case)["fp16"], built("")(case), case.expected, 20)


def test_outputs_of_one_sign_have_no_floor(project_with, built):
    case = product(np.abs(cases.normal(1, ROWS, TERMS)), -np.abs(cases.normal(2, TERMS, COLUMNS)))
    check_tail(fit_to(project_with(), case)["fp16"], built("")(case), case.expected, 0)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("clauses", ["", "metric(l2)", "metric(max_abs) error(0.1)"])
def test_sums_that_cancel_are_as_good_as_the_kernels_own(built, clauses, dtype):
    run = built(clauses)
    for level in (300, 2e3, 1e5):
        case = readings(level, dtype)
        assert relative_error(run(case), case.expected) < 2 * own_error(case) + 1e-12, level


@pytest.mark.parametrize("dtype", TYPES)
def test_the_budget_holds_at_every_depth_of_cancellation(built, dtype):
    for level in (1, 3, 6, 10, 20, 40, 80):
        case = readings(level, dtype)
        assert each_error(case.expected, built("")(case)) < BUDGET, level
        assert relative_error(built("metric(l2)")(case), case.expected) < 1.1 * BUDGET, level


@pytest.mark.parametrize("clauses", ["", "metric(l2)", "metric(max_abs) error(0.1)"])
def test_no_sum_of_random_data_is_redone(built, clauses):
    """A double that is redone has no error to speak of."""
    case = readings(0, np.float64)
    assert np.abs(built(clauses)(case) - case.expected).min() > 1e-11


def test_only_the_tiles_that_cancel_are_redone(built):
    case = readings(np.where(np.arange(ROWS) < 64, 0, 1e4), np.float64)
    errors = np.abs(built("")(case) - case.expected)
    assert errors[:64].min() > 1e-11 and errors[64:].max() < 1e-8


@pytest.mark.parametrize("precision", ["split", toolkit.wide_case("tf32"), toolkit.wide_case("bf16")])
def test_every_precision_finds_cancellation_at_any_size(built, precision):
    run = built("", f"{precision} 128x64x32")
    for scale in (1, 1e-30, 1e25):
        case = readings(1e5, scale=scale)
        assert relative_error(run(case), case.expected) < 2 * own_error(case), scale


def test_a_profile_shows_the_error_of_sums_that_cancel_and_counts_their_redoing(project_with):
    project = project_with()
    fit = fit_to(project, readings(100))
    assert fit["fp16"]["held_out_error"] > BUDGET
    assert fit["choice"].startswith("split")
    assert fit["split"]["redone_share"] == 0

    # This error is in the output's unit, and small enough. Its rule redoes every tile.
    project.source.write_text(
        project.source.read_text().replace("approx matmul", "approx matmul metric(max_abs) error(9)")
    )
    project.command("fit", "--prune")
    assert [fit["fp16"]["redone_share"] for fit in fits_of(project)] == [1]
