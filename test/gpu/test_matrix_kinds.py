"""Each kind of kernel in matrix/inferred.cu and matrix/stated.cu, measured and then tiled, at small sizes."""

import matrix_cases as cases
import numpy as np
import pytest
from matrix_project import Project, relative_error

LAUNCHES = {
    "inferred": [
        cases.transposed(70, 77, 40),
        cases.batched(3, 70, 77, 40),
        cases.batched(2, 64, 64, 64, np.float16),
        cases.convolve(2, 5, 20, 9, 7),
        cases.scores(2, 140, 64),
        cases.later(70, 48),
    ],
    "stated": [cases.convolve(2, 5, 20, 9, 7, is_flat=True), cases.pairs(70, 77, 40), cases.misstated(40)],
}
NEIGHBOURS = cases.neighbours(40, 37, 33)
# Rounding to bf16 shows in all other errors. One of these has bf16 operands, and one is refused.
UNCHANGED = ("scores", "misstated")


@pytest.fixture(scope="module")
def projects(approxcc, device, tmp_path_factory):
    projects = {}
    for name, launches in LAUNCHES.items():
        project = projects[name] = Project(approxcc, device, tmp_path_factory.mktemp(name), f"{name}.cu")
        project.profile([*launches, NEIGHBOURS] if name == "stated" else launches)
        project.command("fit")
        project.found = project.regions()
        project.program = project.build("bf16 64x64x32", project.quick_flags)
    return projects


@pytest.mark.parametrize(
    ("name", "case"),
    [pytest.param(name, case, id=case.kernel) for name in LAUNCHES for case in LAUNCHES[name]],
)
def test_each_kernel_is_tiled_and_right(projects, name, case):
    error = projects[name].error(case)
    assert error < 1e-6 if case.kernel in UNCHANGED else 1e-3 < error < 5e-3


@pytest.mark.parametrize(
    ("name", "index"), [("inferred", 0), ("inferred", 3), ("inferred", 5), ("stated", 0), ("stated", 1)]
)
def test_the_profile_measures_the_error_that_ships(projects, name, index):
    project, case = projects[name], LAUNCHES[name][index]
    measured = project.fit_of(project.found[case.kernel])["bf16"]["held_out_error"]
    assert measured == pytest.approx(project.error(case), rel=0.15)


@pytest.mark.parametrize("case", [NEIGHBOURS, cases.neighbours(70, 21, 48)], ids=["profiled", "new"])
def test_stated_distances_of_near_points_are_as_accurate_as_far_ones(projects, case):
    result = projects["stated"].run(case)
    assert relative_error(result, case.expected) > 5e-5
    # The root of two roundings to bf16, at their worst.
    assert (abs(result - case.expected) <= 2**-8 * case.expected).all()


def test_only_the_wrong_statement_is_refused(projects):
    regions = [region for project in projects.values() for region in project.found.values()]
    (refused,) = (region for region in regions if region["state"] != "approximated")
    assert refused["name"] == "misstated"
    assert "its matmul() differs from the kernel" in refused["reason"]


@pytest.mark.parametrize("scale", [1e-200, 1e-42, 1e60])
def test_doubles_outside_the_range_of_a_float_are_right(projects, scale):
    assert projects["inferred"].error(cases.transposed(40, 70, 33, scale)) < 5e-3
