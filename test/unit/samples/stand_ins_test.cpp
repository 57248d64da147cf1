#include "samples/fixtures.h"
#include "samples/host_compiler.h"

#include <cmath>

namespace approxcc {
namespace {

struct Case {
  const char* expression;
  double value;
};

void check(const std::vector<Case>& cases, double tolerance, const std::string& includes = "") {
  Region region = regionWith({"one"}, std::vector<std::string>(cases.size(), "value"));
  region.hostSource = "#include <approxcc/host/stand_ins.h>\n" + includes +
                      "void approxcc_call(const double* in, double* out) {\nconst float one = *in;\n";
  for (const Case& each : cases) region.hostSource += text("*out++ = double({0});\n", each.expression);
  region.hostSource += "}\n";
  const TemporaryDirectory cache;
  Table inputs({"one"});
  inputs.append(std::vector{1.0});
  const Table outputs = Sampler(region, hostCompiler(), cache.path()).evaluate(inputs);
  for (std::size_t i = 0; i < cases.size(); ++i)
    EXPECT_NEAR(outputs.row(0)[i], cases[i].value, tolerance * std::abs(cases[i].value))
        << cases[i].expression;
}

TEST(StandIns, SpecialFunctionsAgreeWithSciPy) {
  check(
      {
          {"erfinv(1e-20)", 8.86226925452758e-21},
          {"erfinv(0.3)", 0.2724627147267544},
          {"erfinv(-0.75)", -0.8134198475976184},
          {"erfinv(0.999999)", 3.458910737275499},
          {"erfcinv(1e-300)", 26.209469960516124},
          {"erfcinv(0.01)", 1.8213863677184499},
          {"erfcinv(0.9)", 0.08885599049425769},
          {"erfcinv(1.999)", -2.3267537655135464},
          {"erfcx(-5.0)", 144009798674.66104},
          {"erfcx(0.5)", 0.6156903441929258},
          {"erfcx(24.9)", 0.022639987776049506},
          {"erfcx(25.1)", 0.02245987581758139},
          {"erfcx(100000000.0)", 5.641895835477563e-09},
          {"normcdf(-8.0)", 6.22096057427174e-16},
          {"normcdf(1.0)", 0.8413447460685429},
          {"normcdfinv(1e-100)", -21.273453560965322},
          {"normcdfinv(0.025)", -1.9599639845400545},
          {"normcdfinv(0.6)", 0.2533471031357997},
          {"cyl_bessel_i0(0.1)", 1.0025015629340956},
          {"cyl_bessel_i0(-12.0)", 18948.92534929631},
          {"cyl_bessel_i0(600.0)", 6.146305403936844e+258},
          {"cyl_bessel_i1(1e-05)", 5.000000000062499e-06},
          {"cyl_bessel_i1(-12.0)", -18141.348781638833},
          {"cyl_bessel_i1(600.0)", 6.141181345066892e+258},
      },
      1e-13);
}

TEST(StandIns, ExactValuesAndOverloads) {
  check(
      {
          {"sinpi(1e15 + 0.5)", 1},
          {"sinpi(-3.0)", 0},
          {"cospi(2.5)", 0},
          {"cospif(7)", -1},
          {"erfinv(1.0) == INFINITY && normcdfinv(0.0) == -INFINITY && isnan(erfcinv(2.5))", 1},
          {"rsqrtf(16)", 0.25},
          {"rcbrt(-8.0)", -0.5},
          {"norm3df(2, 3, 6)", 7},
          {"rhypotf(0x3p100f, 0x4p100f)", 0x1p-100F / 5},
          {"__saturatef(NAN) + __saturatef(3)", 1},
          {"__expf(0)", 1},
          {"isnan(__powf(-2, 2))", 1},
          {"sizeof(exp(one)) + sizeof(abs(one)) + sizeof(rsqrt(one)) + sizeof(normcdf(one)) + "
           "sizeof(j0(one))",
           20},
          {"abs(-one / 2)", 0.5},
          {"min(-1, 2U)", 2},
          {"max(NAN, one)", 1},
          {"sizeof(min(one, 2.0))", 8},
          {"make_float3(1, 2, 3).z + alignof(float4)", 19},
          {"__ldg(in)", 1},
          {"__fadd_ru(1, 1e-20f)", 1 + 0x1p-23},
          {"__fadd_rd(one, -1e-20f)", 1 - 0x1p-24},
          {"one + 1e-20f", 1},
          {"__fdiv_ru(one, 3) - __fdiv_rz(one, 3)", 0x1p-25},
          {"__fmaf_rn(1 + 0x1p-23f, 1 - 0x1p-23f, -1)", -0x1p-46},
          {"__dsqrt_ru(2) - __dsqrt_rd(2)", 0x1p-52},
          {"__int2float_rz(16777219)", 16777218},
          {"__double2float_rd(0.1) < 0.1", 1},
          {"__float2int_rn(2.5f)", 2},
          {"__float2int_rd(-0.5f)", -1},
          {"__float2int_rz(1e20f)", 2147483647},
          {"__float2uint_ru(-4)", 0},
          {"__float2int_rn(NAN)", 0},
          {"__float_as_int(one)", 0x3f800000},
          {"__hiloint2double(0x3ff00000, -1)", 1 + (0xffffffff * 0x1p-52)},
          {"__clz(0) + __clzll(1)", 95},
          {"__brev(6)", 0x60000000},
          {"__popc(0xf0f0)", 8},
          {"__umulhi(1 << 31, 6)", 3},
          {"__mul24(0x1ffffff, 5)", -5},
          {"__byte_perm(0x33221100, 0x77665544, 0x7140)", 0x77114400},
          {"__funnelshift_l(0x80000000, 1, 33)", 3},
          {"__rhadd(INT_MAX, INT_MAX - 1)", 2147483647},
          {"__sad(-3, 4, 1)", 8},
      },
      0);
}

TEST(StandIns, ServeTheToolkitsOwnHeaders) {
  check(
      {
          {"float(hexp(__half(one)))", 2.71875},
          {"float(hsqrt(__nv_bfloat16(2.0f)))", 1.4140625},
          {"float(h2rcp(__half2(2.0f, 4.0f)).y)", 0.25},
          {"float(__hfma(__half(2.0f), 3.0f, one))", 7},
          {"float(__hadd(__half(one), __half(one)))", 2},
          {"__half2int_ru(__half(1.25f))", 2},
          {"__bfloat162int_rd(__nv_bfloat16(-1.25f))", -2},
          {"cuda::std::abs(cuda::std::complex<float>(3, 4))", 5},
          {"thrust::abs(thrust::complex<float>(3, 4))", 5},
      },
      0,
      "#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n#include <cuda/std/complex>\n#include "
      "<thrust/complex.h>\n");
}

} // namespace
} // namespace approxcc
