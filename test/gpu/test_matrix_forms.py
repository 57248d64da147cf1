"""Each kernel in matrix/forms.cu against NumPy, at other sizes than were profiled."""

import json
import subprocess
from copy import copy
from dataclasses import replace

import matrix_cases as cases
import numpy as np
import pytest
import toolkit
from matrix_cases import UNTOUCHED, Case, blocks, normal, wide
from matrix_project import Project, relative_error


def launch(name, arguments, output, expected, rows, columns, block=(16, 8, 1)):
    return Case(
        name, (blocks(columns, block[0]), blocks(rows, block[1]), 1), block, arguments, output, expected
    )


def accessors(m, n, k, *, width=16, threads=None):
    a, b, c = normal(1, m, k), normal(2, k, n), np.full((m, n), UNTOUCHED)
    expected = wide(a) @ wide(b)
    expected.ravel()[threads or m * n :] = UNTOUCHED
    return launch("accessors", [a, b, c, m, n, k, k], c, expected, 1, threads or m * n, (width, 1, 1))


def several(n, k):
    u, v, c = normal(1, n, k), normal(2, n, k), normal(3, n, n) / 8
    rows = np.arange(n)[:, None]
    weights = 0.5 * (np.arange(k) < rows) / np.maximum(rows, 1)
    expected = c + u * weights @ v.T - v * weights @ u.T + abs(u) * weights @ u.T
    return launch("several", [u, v, c, n, k, 0.5], c, expected, n, n)


def as_complex(pairs):
    return wide(pairs[..., 0]) + 1j * pairs[..., 1]


def as_pairs(numbers):
    return np.stack([numbers.real, numbers.imag], -1)


def complex_product(m, n, k, a=None):
    a, b, c = normal(1, m, k, 2) if a is None else a, normal(2, k, n, 2), normal(3, m, n, 2)
    expected = (1 + 2j) * (as_complex(a) @ as_complex(b).conj()) + (3 - 4j) * as_complex(c)
    return launch("complexProduct", [a, b, c, m, n, k], c, as_pairs(expected), m, n)


def parted(m, n, k):
    a, b, c = wide(normal(1, m, k, 2)), wide(normal(2, k, n)), wide(np.full((m, n, 2), UNTOUCHED))
    return launch("parted", [a, b, c, m, n, k], c, as_pairs(as_complex(a) @ b), m, n)


def distances(x, y):
    (m, k), n = x.shape, len(y)
    d, expected = np.full((m, n), UNTOUCHED), ((wide(x)[:, None] - y) ** 2).sum(-1)
    return launch("distances", [x, y.T.copy(), d, m, n, k], d, expected, m, n)


def padded(m, n, k):
    a, b, c = normal(1, m, k), normal(2, k, n), np.full((m, n), UNTOUCHED)
    return launch("padded", [a, b, c, m, n, k], c, wide(a) @ wide(b), m, n, (8, 8, 1))


def declared_first(m, n, k):
    a, b, c = normal(1, k, m), normal(2, k, n), np.full((m, n), UNTOUCHED)
    return launch("declaredFirst", [a, b, c, m, n, k], c, wide(a).T @ wide(b), m, n, (8, 8, 1))


def moving(m, n, k):
    a, b, c = normal(1, m, k), normal(2, n, k), np.full((m, n), UNTOUCHED)
    return Case("moving", (n // 8, m // 8, 1), (64, 1, 1), [a, b, c, n, k], c, wide(a) @ wide(b).T)


def launches(m, n, k):
    return [
        accessors(m, n, k),
        replace(cases.convolve(2, k // 8, m // 3, n // 8, 7, is_flat=True), grid=(3, 1, 1)),
        several(m, k),
        complex_product(m, n, k),
        parted(m, n, k),
        distances(normal(1, m, k), normal(2, n, k)),
        padded(m, n, k),
        declared_first(m, n, k),
        moving(m // 8 * 8, n // 8 * 8, k // 8 * 8),
    ]


PROFILED = complex_product(40, 24, 64)


def file_of(project, name):
    (file,) = project.store.glob(f"*.{name}.*.json")
    return file


def lend_fit(project, fit):
    """Gives it to the regions that have none. A build that lists its dependencies makes their files."""
    toolkit.run(
        [project.approxcc, project.source, "-M", *project.quick_flags, f"--approx-store={project.store}"]
    )
    for name, region in project.regions().items():
        file = file_of(project, name)
        contents = json.loads(file.read_text())
        variant = {key: region[key] for key in ("fingerprint", "signature")} | {"forced": True, "matrix": fit}
        file.write_text(json.dumps(contents | {"variants": contents["variants"] or [variant]}))


@pytest.fixture(scope="module")
def project(approxcc, device, tmp_path_factory):
    project = Project(approxcc, device, tmp_path_factory.mktemp("forms"), "forms.cu")
    few = copy(project)
    few.flags, few.quick_flags = ([*flags, "-DONLY_MEASURED"] for flags in (few.flags, few.quick_flags))
    few.profile([PROFILED])
    few.command("fit")
    project.fit = project.fit_of({"store_file": file_of(project, PROFILED.kernel)})
    lend_fit(project, project.fit)
    project.program = project.build("bf16 64x64x32", project.quick_flags)
    return project


def name_of(case):
    return case.kernel


@pytest.mark.parametrize("case", [*launches(70, 77, 43), padded(65, 68, 44)], ids=name_of)
def test_each_form_is_tiled_and_right(project, case):
    """Rounding to bf16 shows in the error. A distance has less of it, since its norms are exact."""
    assert (1e-4 if case.kernel == "distances" else 1e-3) < project.error(case) < 5e-3


def test_the_profile_measures_the_error_that_ships(project):
    assert project.fit["bf16"]["held_out_error"] == pytest.approx(project.error(PROFILED), rel=0.2)
    assert project.fit["split"]["held_out_error"] < 2e-6


def test_a_launch_that_fails_an_assert_stops_as_it_would(project):
    words, _ = project.stage(accessors(20, 20, 8, width=32))
    done = subprocess.run([project.program, *words], capture_output=True, text=True, check=False)
    assert done.returncode != 0 and "blockDim.x == 16" in done.stdout + done.stderr


def test_a_grid_that_ends_within_a_row_runs_the_kernel_itself(project):
    assert project.error(accessors(20, 21, 8, threads=160)) < 1e-6


def test_a_block_that_is_not_a_tile_runs_the_kernel_itself(project):
    """Half of the threads fill half of each tile, which serves a quarter of the outputs."""
    case = replace(moving(8, 8, 16), block=(32, 1, 1))
    assert relative_error(project.run(case)[:4, :4], case.expected[:4, :4]) < 1e-6


def test_a_nan_reaches_both_parts_of_its_row_and_no_other(project):
    a = normal(1, 40, 33, 2)
    a[5, 7] = np.nan, 1
    case = complex_product(40, 35, 33, a)
    result = project.run(case)
    assert np.array_equal(np.isnan(result), np.isnan(case.expected)) and np.isnan(result[5]).all()
    assert relative_error(np.delete(result, 5, 0), np.delete(case.expected, 5, 0)) < 5e-3


@pytest.mark.parametrize("terms", [1, 3, 64])
def test_near_points_are_as_accurate_as_far_ones(project, terms):
    x = normal(1, 70, terms)
    y = x + normal(2, 70, terms) * np.logspace(-7, 0, 70, dtype=np.float32)[:, None]
    y[0] = x[0]
    case = distances(x, y)
    result = project.run(case)
    assert result[0, 0] == 0 and (result >= 0).all()
    # Two roundings to bf16, at their worst.
    assert (abs(result - case.expected) <= 2**-7 * case.expected).all()


def test_an_offset_and_an_outlier_leave_distances_on_the_tensor_cores(project):
    offset = 1e4 * normal(3, 64)
    x, y = normal(1, 70, 64) + offset, normal(2, 67, 64) + offset
    x[0] += 300
    y[1, 5] = np.nan
    case = distances(x, y)
    result = project.run(case)
    assert np.array_equal(np.isnan(result), np.isnan(case.expected))
    errors = np.delete(abs(result / case.expected - 1), 1, 1)
    # What is computed again has no error but a float's.
    assert errors.max() < 3e-3 and np.mean(errors > 1e-6) > 0.95
