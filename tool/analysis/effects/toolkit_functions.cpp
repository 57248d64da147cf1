#include "analysis/effects/toolkit_functions.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <array>

namespace approxcc {
namespace {

using enum Effect;

struct Row {
  ToolkitFunction function;
  /// Separated by spaces. A name also stands for its `f` form, and one that ends in `*` for all that start so.
  std::string_view names;
};

constexpr auto kRows = std::to_array<Row>({
    {{ThreadIndex, 0}, "__fetch_builtin_*"},

    {{Atomic, 0, "an atomic operation"}, "atomic*"},
    {{Other, 0, "an atomic operation"}, "__nv_atomic_* __atomic_* __sync_* __c11_atomic_*"},
    {{Barrier, 0, "a barrier"},
     "__syncthreads* __syncwarp __threadfence* __barrier_* __nvvm_bar* __nvvm_membar* __cluster_barrier*"},
    {{WarpIntrinsic, 0, "a warp intrinsic"},
     "__shfl* __ballot* __any __any_sync __all __all_sync __uni_sync __match_* __reduce_* __activemask "
     "mma_sync load_matrix_sync store_matrix_sync"},
    {{Print, 0, "output"}, "printf"},
    {{Other, 0, "output"}, "vprintf puts"},
    {{Assertion, 0, "a check that can stop the kernel"}, "__assert_fail"},
    {{Trap, 0, "a check that can stop the kernel"}, "__assertfail __trap trap"},
    {{Other, 0, "a check that can stop the kernel"}, "__brkpt abort"},
    {{RandomState, 0, "a use of random state"}, "curand* skipahead*"},
    {{Other, 0, "a use of random state"}, "rand"},
    {{Other, 0, "a use of the clock"}, "clock clock64 __nanosleep"},
    {{Other, 0, "a use of the heap"}, "malloc free alloca"},
    {{TextureRead, 0, "a texture or surface access"}, "tex1D* tex2D* tex3D* texCubemap*"},
    {{Other, 0, "a texture or surface access"}, "surf1D* surf2D* surf3D* surfCubemap*"},
    {{HintedStore, 0, "a store or load with a cache policy"}, "__stcs __stcg __stwb __stwt"},
    {{Other, 0, "a store or load with a cache policy"}, "__ldcv"},

    {{WritesArgument, 4}, "frexp modf"},
    {{WritesArgument, 16}, "__sincos"},
    {{WritesArgument, 35}, "sincos sincospi remquo"},

    {{None, 0},
     "fabs abs labs llabs __ldg __ldca __ldcg __ldcs __ldlu __float_as_int __float_as_uint __int_as_float "
     "__uint_as_float __double_as_longlong __longlong_as_double __double2hiint __double2loint "
     "__hiloint2double inf huge_val nan expect assume"},
    {{None, 1},
     "fma copysign signbit isnan isinf isfinite __isnan __isinf __finite __signbit __saturate __fadd_r* "
     "__fsub_r* __fmul_r* __fmaf_r* __dadd_r* __dsub_r* __dmul_r* __fma_r*"},
    {{None, 2},
     "min max umin umax llmin llmax ullmin ullmax fmin fmax fdim __mul24 __umul24 __mulhi __umulhi __mul64hi "
     "__umul64hi __sad __usad __byte_perm __hadd __uhadd __rhadd __urhadd"},
    {{None, 6},
     "floor ceil trunc rint nearbyint round lrint llrint lround llround ldexp scalbn scalbln logb ilogb "
     "nextafter __clz __clzll __ffs __ffsll __popc __popcll __brev __brevll __float2int_r* __float2uint_r* "
     "__float2ll_r* __float2ull_r* __int2float_r* __uint2float_r* __ll2float_r* __ull2float_r* "
     "__double2float_r* __double2int_r* __double2uint_r* __double2ll_r* __double2ull_r* __int2double_rn "
     "__uint2double_rn __ll2double_r* __ull2double_r*"},
    {{None, 8},
     "rsqrt exp2 fdivide __fdivide __exp __exp10 __log __log2 __log10 __sin __cos __tanh __frsqrt_rn"},
    {{None, 11}, "sqrt exp exp10 __fdiv_r* __frcp_r* __fsqrt_r* __ddiv_r* __drcp_r* __dsqrt_r*"},
    {{None, 24},
     "log log2 log10 log1p expm1 sin cos sinpi cospi sinh cosh tanh asin acos atan cbrt rcbrt hypot rhypot "
     "erf __tan __pow"},
    {{None, 45},
     "tan atan2 asinh acosh atanh erfc erfcx erfinv normcdf fmod remainder norm3d norm4d rnorm3d rnorm4d"},
    {{None, 70}, "pow erfcinv normcdfinv lgamma tgamma j0 j1 y0 y1 cyl_bessel_i0 cyl_bessel_i1"},
    {{None, 300}, "jn yn"},
});

bool matches(llvm::StringRef pattern, llvm::StringRef name) {
  if (pattern.consume_back("*")) return name.starts_with(pattern);
  return name.consume_front(pattern) && (name.empty() || name == "f");
}

} // namespace

std::optional<ToolkitFunction> toolkitFunction(std::string_view name) {
  llvm::StringRef plain = name;
  plain.consume_front("__builtin_");
  for (const Row& row : kRows)
    if (llvm::any_of(llvm::split(row.names, ' '),
                     [&](llvm::StringRef pattern) { return matches(pattern, plain); }))
      return row.function;
  return std::nullopt;
}

} // namespace approxcc
