"""The bound that approxcc adds for each function in float is never less than the GPU's real distance."""

import json

import numpy as np
import pytest
import toolkit

WIDE, UNIT, POSITIVE = (-30, 30), (-1, 1), (1e-6, 1e4)
# With their operands' ranges. The first have a quick form too.
QUICK = {
    "/": (WIDE, POSITIVE),
    "pow": (POSITIVE, (-4, 4)),
    **dict.fromkeys(("sqrt", "rsqrt", "log", "log2", "log10"), (POSITIVE,)),
    **dict.fromkeys(("exp", "exp2", "exp10", "tanh"), (WIDE,)),
    **dict.fromkeys(("sin", "cos"), ((-65536, 65536),)),
    "tan": ((-1000, 1000),),
    **dict.fromkeys(("erf", "erfc", "normcdf"), ((-15, 15),)),
}
PLAIN = {
    **dict.fromkeys(("hypot", "atan2", "fmod"), (WIDE, WIDE)),
    **dict.fromkeys(("cbrt", "rcbrt", "expm1", "sinpi", "cospi", "atan", "sinh", "cosh", "asinh"), (WIDE,)),
    **dict.fromkeys(("asin", "acos", "atanh", "log1p"), (UNIT,)),
    **dict.fromkeys(("tgamma", "lgamma"), ((0.01, 30),)),
    "acosh": ((1, 100),),
}
FORMS = [(name, mode) for name in QUICK for mode in "fq"] + [(name, "f") for name in PLAIN]
RANGES = QUICK | PLAIN
PROGRAM = """
#include <approxcc/math.h>
#include <cstdio>
#include <vector>
namespace rt = approxcc::device;
__global__ void all(const float* in, float* out) {{
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float x = in[2 * i], y = in[2 * i + 1];
  switch (i / {count}) {{ {cases} }}
}}
int main() {{
  std::vector<float> values(2 * {total});
  float *in, *out;
  if (fread(values.data(), 4, values.size(), stdin) != values.size()) return 1;
  cudaMalloc(&in, 8 * {total}), cudaMalloc(&out, 4 * {total});
  cudaMemcpy(in, values.data(), 8 * {total}, cudaMemcpyHostToDevice);
  all<<<{total} / 64, 64>>>(in, out);
  if (cudaMemcpy(values.data(), out, 4 * {total}, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  fwrite(values.data(), 4, {total}, stdout);
}}
"""


def operands(name, count):
    """Half are even in the range, and half crowd towards 0, or towards 1 in a positive one."""
    random, rows = np.random.default_rng(0), []
    for low, high in (RANGES[name] * 2)[:2]:
        even, centre = random.uniform(low, high, count), float(low > 0)
        rows.append(
            np.where(
                random.random(count) < 0.5,
                even,
                centre + (even - centre) * 10 ** random.uniform(-7, 0, count),
            )
        )
        rows[-1][::7] = 10 ** random.uniform(np.log10(max(low, 1e-6)), np.log10(high), len(even[::7]))
    return np.array(rows, np.float32).T


def call_of(name, mode):
    arguments = "(x, y)" if len(RANGES[name]) == 2 else "(x)"
    space = "rt::quick::" if mode == "q" else "rt::narrow::"
    return space + name.replace("/", "divide") + arguments if name in QUICK else f"{name}f{arguments}"


def emulated(approxcc, folder, name, mode, calls):
    inputs = " ".join(f"(input:f64 {index})" for index in range(len(RANGES[name])))
    routine = f"(block (output:f64 0 ({'operator' if name == '/' else 'call'}:f64 {name} {inputs})))"
    (folder / "routine").write_text(
        json.dumps({"version": 1, "inputs": 2, "outputs": 1, "routine": [routine]})
    )
    np.column_stack([calls, np.ones(len(calls))]).tofile(folder / "in")
    toolkit.run([approxcc, "--for-trainer", "math", "routine", mode, "0", "in", "out"], cwd=folder)
    return np.fromfile(folder / "out").reshape(-1, 3).T[:2]


@pytest.mark.parametrize("flags", [[], ["--use_fast_math"]], ids=["plain", "fast_math"])
def test_no_bound_understates(approxcc, nvcc, device, tmp_path, flags):
    count = device.pick(real=1 << 18, simulated=64)
    cases = "".join(f"case {index}: out[i] = {call_of(*form)}; break;\n" for index, form in enumerate(FORMS))
    (tmp_path / "all.cu").write_text(PROGRAM.format(count=count, total=count * len(FORMS), cases=cases))
    toolkit.run([nvcc, device.arch, *flags, f"-I{toolkit.RUNTIME}", "all.cu", "-o", "all"], cwd=tmp_path)
    calls = [operands(name, count) for name, _ in FORMS]
    np.concatenate(calls).tofile(tmp_path / "calls")
    toolkit.run(["sh", "-c", "./all < calls > results"], cwd=tmp_path)
    understated = {}
    for form, own, given in zip(
        FORMS, calls, np.split(np.fromfile(tmp_path / "results", np.float32), len(FORMS)), strict=True
    ):
        values, bounds = emulated(approxcc, tmp_path, *form, own)
        counted = np.isfinite(values)
        assert counted.mean() > 0.9
        distances = np.abs(given[counted] - values[counted])
        if not (distances <= bounds[counted]).all():
            understated[form] = float(np.max(distances / (bounds[counted] + 1e-300)))
    assert understated == {}


def test_the_tangent_is_bounded_as_a_quotient_even_beside_a_pole(approxcc, tmp_path):
    x = np.float32(100.5 * np.pi) + np.float32(2.0**-15) * np.arange(-40, 41, dtype=np.float32)
    calls, x = np.column_stack([x, x]), x.astype(float)
    off = emulated(approxcc, tmp_path, "cos", "q", calls)[1]
    values, bounds = emulated(approxcc, tmp_path, "tan", "q", calls)
    may_be_zero = np.abs(np.cos(x)) <= off
    assert may_be_zero.any()
    assert np.isinf(bounds[may_be_zero]).all()
    furthest = np.sin(x) / (np.cos(x) - np.copysign(off, np.cos(x)))
    assert (np.abs(furthest - values) <= bounds).all()
