"""Regions on the real libraries are analysed, sampled and fitted, and their models match NumPy."""

from pathlib import Path

import numpy as np
import pytest
from scipy.special import erf

SOURCES = Path(__file__).parent / "libraries"


def with_eigen(x):
    stress = np.array([[2, x, 0], [x, 3, 0.5], [0, 0.5, 1]])
    pull = np.maximum(stress @ [1, x, 2], 3)
    return np.linalg.eigvalsh(stress).max() + np.hypot(pull[0], pull[1])


def with_glm(x):
    light = np.array([x, 1, 2]) / np.sqrt(x * x + 5)
    return 2 * np.clip(light, 0.1, 0.95) ** 2.5 @ np.exp(np.sin(light))


REFERENCES = {
    "eigen.cu": with_eigen,
    "glm.cu": with_glm,
    "thrust.cu": lambda x: abs(np.exp(x + 1j) / np.sqrt(x + 2 + 1j)) + np.angle(x + 1j),
    "kokkos.cu": lambda x: abs(np.exp(x + 1j) / (x + 2 + 1j)) + erf(x),
    "c10.cu -DSCALAR=c10::Half": lambda x: x / (1 + np.exp(-x)),
    "c10.cu -DSCALAR=c10::BFloat16": lambda x: x / (1 + np.exp(-x)),
}


@pytest.mark.parametrize("case", REFERENCES)
def test_a_region_on_a_library_is_fitted(new_folder, libraries, case):
    folder, (name, *macros) = new_folder(), case.split()
    folder.write(name, (SOURCES / name).read_text())
    folder.write("calls.csv", "x\n0.5\n1.25\n2\n")
    flags = ["--", "-arch=sm_90", "--approx-force", "--expt-relaxed-constexpr", *libraries, *macros]
    folder.approxcc("fit", name, "--region", "probe", *flags, APPROXCC_TECHNIQUE="table")
    printed = folder.approxcc(
        "eval", name, "--region", "probe", "--input", "calls.csv", *flags, APPROXCC_TECHNIQUE="table"
    ).stdout
    values, paths = zip(*(line.split(",") for line in printed.splitlines()[1:]), strict=True)
    assert list(map(float, values)) == pytest.approx([REFERENCES[case](x) for x in (0.5, 1.25, 2)], rel=0.01)
    assert "table" in paths


def test_a_product_of_16_bit_classes_is_a_matrix_region(new_folder, libraries):
    (region,) = (
        each
        for each in new_folder().regions(SOURCES / "c10.cu", "--", "-DSCALAR=c10::BFloat16", *libraries)
        if "matrix" in each
    )
    assert (region["state"], region["causes"]) == ("unfitted", [])
