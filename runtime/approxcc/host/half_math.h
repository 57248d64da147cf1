// What cuda_fp16.h and cuda_bf16.h declare for device code only. As templates, these serve both types, and cost
// nothing in a region that includes neither header.
#pragma once

#include <math.h>

// hNAME for one value, and h2NAME for a pair.
#define APPROXCC_HALF_MATH(name, value)                                                                      \
  template <class Half> Half h##name(Half half) {                                                            \
    const double x = static_cast<float>(half);                                                               \
    return Half(value);                                                                                      \
  }                                                                                                          \
  template <class Pair> Pair h2##name(Pair pair) { return Pair(h##name(pair.x), h##name(pair.y)); }
APPROXCC_HALF_MATH(ceil, ceil(x))
APPROXCC_HALF_MATH(floor, floor(x))
APPROXCC_HALF_MATH(rint, rint(x))
APPROXCC_HALF_MATH(trunc, trunc(x))
APPROXCC_HALF_MATH(sqrt, sqrt(x))
APPROXCC_HALF_MATH(rsqrt, 1 / sqrt(x))
APPROXCC_HALF_MATH(rcp, 1 / x)
APPROXCC_HALF_MATH(log, log(x))
APPROXCC_HALF_MATH(log2, log2(x))
APPROXCC_HALF_MATH(log10, log10(x))
APPROXCC_HALF_MATH(exp, exp(x))
APPROXCC_HALF_MATH(exp2, exp2(x))
APPROXCC_HALF_MATH(exp10, exp10(x))
APPROXCC_HALF_MATH(sin, sin(x))
APPROXCC_HALF_MATH(cos, cos(x))
APPROXCC_HALF_MATH(tanh, tanh(x))
APPROXCC_HALF_MATH(tanh_approx, tanh(x))
#undef APPROXCC_HALF_MATH

// Only the first operand decides the type: the others may be converted to it.
#define APPROXCC_HALF_FMA(suffix, value)                                                                     \
  template <class Half> Half __hfma##suffix(Half a, decltype(a) b, decltype(a) c) {                          \
    const double x = fma(double{static_cast<float>(a)}, static_cast<float>(b), static_cast<float>(c));       \
    return Half(value);                                                                                      \
  }                                                                                                          \
  template <class Pair> Pair __hfma2##suffix(Pair a, Pair b, Pair c) {                                       \
    return Pair(__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y));                               \
  }
APPROXCC_HALF_FMA(, x)
APPROXCC_HALF_FMA(_sat, fmin(fmax(x, 0.0), 1.0))
APPROXCC_HALF_FMA(_relu, x < 0 ? 0.0 : x)
#undef APPROXCC_HALF_FMA

template <class Pair> Pair __hcmadd(Pair a, Pair b, Pair c) {
  return Pair(__hfma(-a.y, b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y)));
}

// The toolkit has the conversions toward zero for the host too.
#define APPROXCC_HALF_TO_INTEGER(name)                                                                       \
  template <class Half> auto name##_rn(Half x) { return name##_rz(hrint(x)); }                               \
  template <class Half> auto name##_ru(Half x) { return name##_rz(hceil(x)); }                               \
  template <class Half> auto name##_rd(Half x) { return name##_rz(hfloor(x)); }
#define APPROXCC_HALF_TO_INTEGERS(prefix)                                                                    \
  APPROXCC_HALF_TO_INTEGER(prefix##short)                                                                    \
  APPROXCC_HALF_TO_INTEGER(prefix##ushort)                                                                   \
  APPROXCC_HALF_TO_INTEGER(prefix##int)                                                                      \
  APPROXCC_HALF_TO_INTEGER(prefix##uint)                                                                     \
  APPROXCC_HALF_TO_INTEGER(prefix##ll)                                                                       \
  APPROXCC_HALF_TO_INTEGER(prefix##ull)
APPROXCC_HALF_TO_INTEGERS(__half2)
APPROXCC_HALF_TO_INTEGERS(__bfloat162)
#undef APPROXCC_HALF_TO_INTEGERS
#undef APPROXCC_HALF_TO_INTEGER
