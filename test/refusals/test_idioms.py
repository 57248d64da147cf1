"""Ways of writing that need no edit."""

import pytest

FLAGS = ["--", "-arch=sm_90", "--approx-force"]


def evaluate(folder, calls):
    folder.write("calls.csv", calls)
    printed = folder.approxcc("eval", "a.cu", "--input", "calls.csv", *FLAGS).stdout
    return [float(line.split(",")[0]) for line in printed.splitlines()[1:]]


def test_a_forward_goto_keeps_each_value_that_decides_it(new_folder):
    folder = new_folder()
    folder.write(
        "a.cu",
        """
#pragma approx range(x, 0, 3) range(limit, 1, 1) range(skips, 0, 1) range(unused, 0, 1)
__device__ double f(double x, double limit, int skips, double unused) {
  double y = x;
  if (skips) goto scale;
  for (int k = 0; k < 3; ++k) {
    y = cos(y);
    if (x > limit) goto done;
  }
  double extra;
scale:
  extra = 2;
  y *= extra;
done:
  return y;
  y = unused;
}""",
    )
    assert folder.regions("a.cu")[0]["inputs"] == ["x", "limit", "skips"]


def test_a_local_that_holds_a_literal_needs_no_range_and_an_edit_to_it_is_noticed(new_folder):
    folder = new_folder()
    source = """
__device__ double power(double* base, double* x) { return pow(*base, *x); }
__global__ void apply(double* values) {
  double base = BASE, x = *values;
#pragma approx range(x, 1, 2) technique(table)
  *values = power(&base, &x);
}
void launch(double* values) { apply << <1, 32 >> >(values); }"""
    folder.write("a.cu", source.replace("BASE", "2.0 / 3"))
    folder.approxcc("fit", "a.cu", *FLAGS)
    assert evaluate(folder, "base,x\n0.6666666666666666,2\n") == pytest.approx([4 / 9], rel=0.01)
    assert folder.regions("a.cu", *FLAGS)[0]["not_deferred"] == []
    assert "::approximate(base, x)" in folder.approxcc("rewrite", "a.cu", *FLAGS).stdout
    folder.write("a.cu", source.replace("BASE", "3"))
    assert folder.regions("a.cu", *FLAGS)[0]["state"] == "stale"


def test_a_word_that_nvcc_does_without_reaches_the_sampler_and_the_kernels_copy(new_folder):
    folder = new_folder()
    folder.write(
        "a.cu",
        """
struct Lens { template <int Power> __device__ float zoom(float x) const { return Power * cosf(x); } };
#pragma approx range(x, 0.1, 1) technique(table)
template <class Optics> __device__ float shoot(Optics optics, float x) {
  for (int k = 0; k < 999; ++k) x += 1e-4f * optics.zoom<1>(x);
  return x + optics.zoom<2>(x);
}
template <class Optics>
__global__ void film(Optics optics, float* x) { *x = optics.zoom<3>(shoot(optics, *x)); }
void launch(float* x) { film<<<1, 32>>>(Lens(), x); }""",
    )
    said = folder.approxcc("-c", "a.cu", *FLAGS[1:]).stderr
    assert "is approximated" in said and "approxcc: warning" not in said
    assert "optics.template zoom<3>" in folder.approxcc("rewrite", "a.cu", *FLAGS).stdout


@pytest.mark.parametrize(
    "owner", ["Scale<T, (2 > 1)>", "optics::Scale<Same<Same<T>>, true>", "::optics::Scale<T, true>"]
)
def test_that_word_is_supplied_after_a_qualifier(new_folder, owner):
    folder = new_folder()
    folder.write(
        "a.cu",
        """
namespace optics {
template <class T> using Same = T;
template <class T, bool> struct Scale {
  template <int By> static __device__ T of(T x) { return By * cosf(x); }
};
}
using namespace optics;
#pragma approx range(x, 0.1, 1)
template <class T, int By> __device__ T shoot(T x) {
  for (int k = 0; k < 999; ++k) x += 1e-4f * OWNER::of<By>(x);
  return x;
}
__global__ void film(float* x) { *x = shoot<float, 2>(*x); }""".replace("OWNER", owner),
    )
    (region,) = folder.regions("a.cu", *FLAGS)
    assert region["state"] == "unfitted", region["reason"]


def test_functions_that_are_kept_from_inlining_are_not_copied_into_one(new_folder):
    folder = new_folder()
    levels = [
        f"__device__ __noinline__ float f{n + 1}(float x) {{ return x > 1 ? f{n}(x - 1) : f{n}(x + 1); }}"
        for n in range(12)
    ]
    lines = ["__device__ float f0(float x) { return cosf(x); }", *levels, "#pragma approx technique(math)"]
    folder.write("a.cu", "\n".join(lines) + "\n__device__ float all(float x) { return f12(x); }")
    assert "too many to inline" in folder.regions("a.cu", *FLAGS)[0]["reason"]


def test_rows_a_pitch_of_bytes_apart_are_sampled_apart(new_folder):
    folder = new_folder()
    folder.write(
        "a.cu",
        """
__constant__ size_t pitch;
#pragma approx range(rows, 1, 2) technique(table)
__device__ double f(const double* rows) {
  return rows[0] * exp(*(const double*)((const char*)rows + pitch));
}""",
    )
    folder.approxcc("fit", "a.cu", *FLAGS)
    assert folder.regions("a.cu", *FLAGS)[0]["state"] == "approximated"


@pytest.mark.parametrize(
    ("before", "target", "is_accepted"),
    [
        ("V own(0);", "own", True),
        ("*far = V(0);", "*far", True),
        ("V own;", "own", False),
        ("*far = met();", "far[1]", False),
        ("*far = V(0); met();", "*far", False),
    ],
)
def test_an_object_that_is_set_before_may_be_left_as_it_is(new_folder, before, target, is_accepted):
    folder = new_folder()
    folder.write(
        "a.cu",
        f"""
struct V {{ float e[2]; V() = default; __device__ V(float a) {{ e[0] = e[1] = a; }} }};
__device__ V met() {{ __syncthreads(); return V(0); }}
__device__ V f(float t, V* far) {{
  {before}
#pragma approx
  {{ while (t > 0.9f) t = cosf(t); if (t > 0.5f) {target} = V(t); }}
  return {target};
}}""",
    )
    assert (folder.regions("a.cu")[0]["state"] != "refused") == is_accepted
