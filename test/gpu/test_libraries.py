"""Regions on the real libraries are analysed, sampled and fitted, and their models match NumPy."""

from pathlib import Path

import numpy as np
import pytest
import toolkit
from folder import Folder
from scipy.special import erf

SOURCES = Path(__file__).parent / "libraries"
HEADERS = toolkit.ROOT / "build" / "libraries"
FLAGS = ["--approx-force", "--approx-technique=table", "--expt-relaxed-constexpr"]
FLAGS += [f"-isystem={HEADERS / folder}" for folder in (".", "eigen3", "trilinos")]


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

# Without a GPU, the others are only analysed.
ALWAYS_FITTED = ["eigen.cu", "c10.cu -DSCALAR=c10::Half"]
OTHERS = [case for case in REFERENCES if case not in ALWAYS_FITTED]


def folder_for(case, device, path):
    assert HEADERS.is_dir(), "run scripts/unpack-libraries"
    name, *macros = case.split()
    if name == "kokkos.cu" and (HEADERS / "no-kokkos").exists():
        pytest.skip("Kokkos comes only with Debian's packages")
    folder = Folder(path, device, SOURCES, [*FLAGS, *macros])
    folder.source, folder.reference = name, REFERENCES[case]
    return folder


@pytest.fixture(scope="module", params=[*ALWAYS_FITTED, *map(toolkit.wide_case, OTHERS)])
def fitted(request, device, approxcc, tmp_path_factory):
    folder = folder_for(request.param, device, tmp_path_factory.mktemp("libraries"))
    folder.approxcc("fit", folder.source, "--region", "probe")
    return folder


@pytest.mark.parametrize("case", OTHERS)
def test_the_regions_on_a_library_are_accepted(device, approxcc, tmp_path, case):
    folder = folder_for(case, device, tmp_path)
    regions = folder.regions(folder.source)
    assert {region["state"] for region in regions} == {"unfitted"}
    assert any("matrix" in region for region in regions) == (folder.source == "c10.cu")


def test_a_region_on_a_library_is_fitted(fitted):
    (fitted.path / "calls.csv").write_text("x\n0.5\n1.25\n2\n")
    printed = fitted.approxcc("eval", fitted.source, "--region", "probe", "--input", "calls.csv").stdout
    values, paths = zip(*(line.split(",") for line in printed.splitlines()[1:]), strict=True)
    assert list(map(float, values)) == pytest.approx([fitted.reference(x) for x in (0.5, 1.25, 2)], rel=0.01)
    assert "table" in paths


def test_it_runs_beside_its_exact_build_and_is_clean(sanitizer, fitted):
    (fitted.path / "main.cu").write_text(f'#include "{fitted.source}"\n#include "main.cuh"\n')
    fitted.build("main.cu", program="approximate")
    fitted.build("main.cu", "--approx-off", program="exact")
    (inputs, found), (_, exact) = (fitted.numbers(program=name).T for name in ("approximate", "exact"))
    assert exact == pytest.approx([fitted.reference(x) for x in inputs], rel=0.01)
    assert found == pytest.approx(exact, rel=0.02)
    assert (found != exact).any()
    toolkit.run_sanitized("memcheck", [fitted.path / "approximate"])


def test_a_16_bit_class_in_memory_is_one_input_however_it_is_read(device, approxcc, tmp_path):
    folder = Folder(tmp_path, device, SOURCES, FLAGS)
    (tmp_path / "a.cu").write_text("""
#include <c10/util/Half.h>
__global__ void apply(const c10::Half* in, float* out) {
#pragma approx range(in[threadIdx.x], 1, 2)
  out[threadIdx.x] = expf(in[threadIdx.x]) + in[threadIdx.x] * in[threadIdx.x];
}""")
    (tmp_path / "calls.csv").write_text("in[threadIdx.x]\n1.5\n")
    folder.approxcc("fit", "a.cu")
    value, path = folder.approxcc("eval", "a.cu", "--input", "calls.csv").stdout.splitlines()[1].split(",")
    assert (float(value), path) == (pytest.approx(np.exp(1.5) + 2.25, rel=0.01), "table")
