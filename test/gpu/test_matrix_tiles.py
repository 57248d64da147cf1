"""What the fused tile does for some launches only: a second tile, split terms, and operands in fp16."""

import functools
import json
import re

import numpy as np
import pytest
from matrix_cases import Case, blocks, normal, wide
from matrix_project import Project, relative_error

BUDGET, EXACT = 1e-3, 2e-6
# Launches, rows and columns, and terms: as a profile would list them, were they not too slow to simulate.
WORKLOADS = [(10, 2048, 2048), (10, 64, 16384)]
THIN = (20, 50, 2100)


def product_of(a, b):
    (m, k), n = a.shape, b.shape[1]
    c = np.zeros((m, n), np.float32)
    with np.errstate(invalid="ignore"):
        expected = wide(a) @ wide(b)
    return Case(a.dtype.name, (blocks(n, 16), blocks(m, 8), 1), (16, 8, 1), [a, b, c, m, n, k], c, expected)


def operands(m, n, k, dtype=np.float32):
    return normal(1, m, k, dtype=dtype), normal(2, k, n, dtype=dtype)


@pytest.fixture(scope="module")
def project(approxcc, device, tmp_path_factory):
    project = Project(approxcc, device, tmp_path_factory.mktemp("tiles"), "tiles.cu")
    project.profile([product_of(*operands(20, 20, 20, dtype)) for dtype in (np.float32, np.float16)])
    project.command("fit")
    for file in project.store.glob("*.json"):
        contents = json.loads(file.read_text())
        for fit in (variant["matrix"] for variant in contents["variants"]):
            untimed = fit["workloads"][0] | {"exact_us": 0, "tiled_us": 0}
            sizes = ("launches", "rows", "columns", "terms", "outputs")
            fit["workloads"] = [
                untimed | dict(zip(sizes, (launches, side, side, terms, side**2), strict=True))
                for launches, side, terms in WORKLOADS
            ]
        file.write_text(json.dumps(contents))
    project.program = project.build("fp16 128x128x32", project.quick_flags)
    return project


def tiles_of(project, case, **variables):
    """The rows of each tiled kernel that the simulator ran."""
    assert project.error(case, SIMULATOR_TRACE="1", **variables) < BUDGET
    return [int(rows) for rows in re.findall(r"kernel \w*tiled\w*?4TileILi(\d+)", project.said)]


def test_each_launch_takes_the_tile_that_suits_it(project, device):
    large, thin = product_of(*operands(256, 256, 64)), product_of(*operands(*THIN))
    ran = [
        tiles_of(project, large, SIMULATOR_SMS="1"),
        tiles_of(project, thin, SIMULATOR_SMS="16"),
        tiles_of(project, thin, SIMULATOR_SMS="16", APPROXCC_SCRATCH_MB="0"),
    ]
    assert not device.is_simulated or ran == [[128], [16, 16], [16]]


def test_a_launch_too_small_to_gain_runs_exactly_unless_the_build_is_forced(project, device):
    program = project.build("fp16 128x128x32", [device.quick_arch, *device.hasty])
    small, thin = (functools.partial(product_of, *operands(*sizes)) for sizes in ((64, 64, 8), THIN))
    assert project.error(small(), program=program) < EXACT < project.error(small())
    assert project.error(thin(), program=program) > EXACT


@pytest.mark.parametrize("sizes", [THIN, (1, 40, 3001), (17, 65, 2048)])
def test_split_terms_are_each_added_once_and_in_one_order(project, sizes):
    first, second = (project.run(product_of(*operands(*sizes)), SIMULATOR_SMS="16") for _ in range(2))
    assert np.array_equal(first, second)
    assert EXACT < relative_error(first, product_of(*operands(*sizes)).expected) < 2 * BUDGET


@pytest.mark.parametrize("decades", [3, 15])
def test_parts_may_differ_in_scale(project, decades):
    a, b = operands(*THIN)
    growth = np.logspace(-decades, decades, THIN[2], dtype=np.float32)
    a[5, 1000:] = 0
    for right in (b, b / growth[:, None]):
        case = product_of(a * growth, right)
        assert relative_error(project.run(case, SIMULATOR_SMS="16"), case.expected, axis=1).max() < BUDGET


def test_parts_that_cancel_each_other_keep_the_budget(project):
    a, b = operands(20, 50, 1024)
    case = product_of(np.hstack([a, a * np.float32(1.01)]), np.vstack([b, -b]))
    assert project.error(case, SIMULATOR_SMS="16") < BUDGET


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_an_infinity_reaches_only_its_own_outputs(project, dtype):
    a, b = operands(20, 52, 2100, dtype)
    a[3, 5], b[2000, 9] = np.nan, np.inf
    case = product_of(a, b)
    result, finite = project.run(case, SIMULATOR_SMS="16"), np.isfinite(case.expected)
    assert np.array_equal(result[~finite], case.expected[~finite], equal_nan=True)
    assert relative_error(result[finite], case.expected[finite]) < BUDGET


@pytest.mark.parametrize("sizes", [(256, 256, 64), (70, 132, 100), (33, 21, 49), (20, 52, 2100)])
def test_operands_in_fp16_lose_nothing(project, sizes):
    a, b = operands(*sizes, np.float16)
    # The largest and the subnormal numbers of fp16 meet in one tile.
    a[0] *= np.float16(1e4)
    a[1] *= np.float16(1e-6)
    case = product_of(a, b)
    is_aligned = sizes[2] % 4 == 0
    errors = relative_error(project.run(case, SIMULATOR_SMS="1"), case.expected, axis=1)
    assert errors.max() < (2e-5 if is_aligned else BUDGET)


@pytest.mark.parametrize("tool", ["memcheck", "racecheck"])
def test_they_are_clean_under_the_sanitizer(sanitizer, project, tool):
    for case in (product_of(*operands(17, 65, 2049)), product_of(*operands(70, 132, 100, np.float16))):
        assert project.error(case, sanitizer=tool) < BUDGET
