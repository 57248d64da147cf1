"""What can be checked of the network with no GPU: the emulation, and that generated code compiles."""

import os
import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import toolkit
from network_suite import CASES, TRANSFORMS, assert_near_reference, rows_of

from programs.network.cases import Case, In, write_models

HERE = Path(__file__).parent
STRICT = ["-Werror", "all-warnings", "-Xcompiler", "-Wall,-Wextra,-Werror", "-DCUDA_NO_HALF"] + [
    f"-D__CUDA_NO_{name}__" for name in ("HALF_OPERATORS", "HALF_CONVERSIONS", "HALF2_OPERATORS")
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_emulation_matches_the_reference(case, tmp_path):
    rows, is_bad = rows_of(case)
    results = case.emulate(tmp_path, rows)
    assert (results[is_bad, 0] == 0).all()
    assert_near_reference(case, rows[~is_bad], results[~is_bad])


def test_a_centred_feature_guards_its_input_where_it_can_tell_the_ends(tmp_path):
    code = next(case for case in CASES if case.name == "square_half").code(tmp_path)
    assert re.findall(r"inside = rt::(\w+)", code) == ["stillSmall"] * 3 + ["stillWithin"]


def test_a_guard_by_a_feature_admits_just_the_range(tmp_path):
    """Fractions are exact, and a float's neighbours decide for all beyond them."""
    generator = np.random.default_rng(1)
    ends = np.sort(generator.integers(-50, 200, (60, 2)) + np.array([0, 0.5])) * 10.0 ** generator.integers(
        -30, 30, (60, 1)
    )
    code = Case("ends", 1, 16, inputs=tuple(In(low=low, high=high) for low, high in ends)).code(tmp_path)
    guards = re.findall(r"stillSmall\(inside, rt::fusedFeature\(in(\d+), (\S+)f, (\S+)f\), (\S+)f\)", code)
    assert len(guards) > 30
    for index, *numbers in guards:
        scale, offset, largest = map(np.float32, numbers)
        # Rounded down, a sum fits from -largest up to the float after largest.
        least, beyond = exact(-largest), exact(np.nextafter(largest, np.float32(np.inf)))
        low, high = ends[int(index)].astype(np.float32)
        around = [np.nextafter(low, np.float32(-np.inf)), low, high, np.nextafter(high, np.float32(np.inf))]
        fits = [least <= exact(x) * exact(scale) + exact(offset) < beyond for x in around]
        assert fits == [False, True, True, False]


def exact(number):
    return Fraction(float(number))


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    directory = tmp_path_factory.mktemp("models")
    names = ("relu_half_2x16", "cubic_mixed_3x32", "featureless")
    write_models(directory, [TRANSFORMS, *(case for case in CASES if case.name in names)])
    return directory


@pytest.mark.parametrize(
    "flags", ["-arch=sm_75 -std=c++14", "-arch=sm_90 -std=c++20 -G -rdc=true", "-arch=sm_120 --use_fast_math"]
)
def test_generated_code_compiles_without_warnings(nvcc, models, flags, tmp_path):
    includes = ["-I", toolkit.RUNTIME, "-I", models]
    done = toolkit.run(
        [nvcc, *flags.split(), *STRICT, *includes, "-c", HERE / "network_harness.cu", "-o", tmp_path / "a.o"]
    )
    assert done.stderr == ""


def disassemble(cuobjdump, cubin):
    """The instructions, without their addresses and encodings."""
    path = f"{Path(cuobjdump).parent}:{os.environ['PATH']}"
    listing = toolkit.run([cuobjdump, "-sass", cubin], env={**os.environ, "PATH": path}).stdout
    return re.findall(r"/\*[0-9a-f]{4}\*/\s+(.*?)\s*;", listing)


def test_a_model_is_marked_and_has_no_spare_tensor_instruction(nvcc, cuobjdump, tmp_path):
    write_models(tmp_path, [Case("used", 2, 16), Case("unused", 1, 16)])
    (tmp_path / "kernel.cu").write_text(
        '#include "models.h"\n__global__ void k(float* x) { used::Call::run(x, x); }'
    )
    toolkit.run(
        [nvcc, "-arch=sm_90", *STRICT, "-I", toolkit.RUNTIME, "-cubin", "--keep", "kernel.cu"], cwd=tmp_path
    )
    ptx = (tmp_path / "kernel.ptx").read_text()
    assert "// approxcc network" in ptx
    assert "wmma.mma.sync" in ptx
    assert ".shared" not in ptx
    # Two tiles of calls, by 8 units: four for each hidden layer, and two for one output.
    assert (
        sum("HMMA" in instruction for instruction in disassemble(cuobjdump, tmp_path / "kernel.cubin")) == 10
    )


LAYOUT_KERNEL = """#include <approxcc/network/tensor_core.h>
template <class Sums> __global__ void k(Sums* sums, const uint4* in) {
  Sums own = sums[threadIdx.x];
  approxcc::device::multiplyAdd(own, in[threadIdx.x], in[threadIdx.x + 32]);
  sums[threadIdx.x] = own;
}
template __global__ void k(approxcc::device::HalfTile*, const uint4*);
template __global__ void k(approxcc::device::FloatTile*, const uint4*);
"""


def test_wmma_ptx_becomes_the_same_code_as_mma_sync_on_every_gpu(nvcc, cuobjdump, tmp_path):
    """The driver compiles old targets' PTX on newer GPUs, so the assumed layout must hold there too."""
    (tmp_path / "k.cu").write_text(LAYOUT_KERNEL)
    forms = {"wmma": ["-arch=sm_75"], "mma": ["-arch=sm_80", "-DAPPROXCC_MMA_SYNC"]}
    for form, flags in forms.items():
        toolkit.run([nvcc, *flags, "-I", toolkit.RUNTIME, "-ptx", "k.cu", "-o", f"{form}.ptx"], cwd=tmp_path)
    for target in ("sm_80", "sm_86", "sm_89", "sm_90", "sm_100", "sm_120"):
        for form in forms:
            toolkit.run(
                [nvcc, f"-arch={target}", "-cubin", f"{form}.ptx", "-o", f"{form}.cubin"], cwd=tmp_path
            )
        wmma, mma = (disassemble(cuobjdump, tmp_path / f"{form}.cubin") for form in forms)
        assert sum("HMMA" in instruction for instruction in wmma) == 4
        assert wmma == mma, target
