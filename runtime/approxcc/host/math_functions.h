// CUDA's math functions that libm lacks. They have C linkage and are noexcept because glibc declares some of
// these names so: the __expf family always, and sinpi, rsqrt and others in newer versions.
#pragma once

#include <approxcc/host/special_functions.h>

#define APPROXCC_C extern "C" inline

// NAME(double), NAMEf(float) and the overload NAME(float).
#define APPROXCC_UNARY(name, value)                                                                          \
  APPROXCC_C double name(double x) noexcept { return value; }                                                \
  APPROXCC_C float name##f(float x) noexcept { return name(static_cast<double>(x)); }                        \
  inline float name(float x) noexcept { return name##f(x); }
APPROXCC_UNARY(rsqrt, 1 / sqrt(x))
APPROXCC_UNARY(rcbrt, 1 / cbrt(x))
APPROXCC_UNARY(sinpi, approxcc::host::sinPi(x))
APPROXCC_UNARY(cospi, approxcc::host::cosPi(x))
APPROXCC_UNARY(erfinv, approxcc::host::inverseErf(x))
APPROXCC_UNARY(erfcinv, approxcc::host::inverseErfc(x))
APPROXCC_UNARY(erfcx, approxcc::host::scaledErfc(x))
APPROXCC_UNARY(normcdf, erfc(-x / approxcc::host::kRootTwo) / 2)
APPROXCC_UNARY(normcdfinv, -approxcc::host::kRootTwo* approxcc::host::inverseErfc(2 * x))
APPROXCC_UNARY(cyl_bessel_i0, approxcc::host::besselI(0, x))
APPROXCC_UNARY(cyl_bessel_i1, approxcc::host::besselI(1, x))
#undef APPROXCC_UNARY

#define APPROXCC_FOR_REAL(Real, suffix)                                                                      \
  APPROXCC_C void sincospi##suffix(Real x, Real* sine, Real* cosine) noexcept {                              \
    *sine = sinpi(x);                                                                                        \
    *cosine = cospi(x);                                                                                      \
  }                                                                                                          \
  APPROXCC_C Real fdivide##suffix(Real a, Real b) noexcept { return a / b; }                                 \
  APPROXCC_C Real rhypot##suffix(Real a, Real b) noexcept { return 1 / hypot(double{a}, double{b}); }        \
  APPROXCC_C Real norm##suffix(int count, const Real* values) noexcept {                                     \
    return approxcc::host::length(count, values);                                                            \
  }                                                                                                          \
  APPROXCC_C Real rnorm##suffix(int count, const Real* values) noexcept {                                    \
    return 1 / approxcc::host::length(count, values);                                                        \
  }                                                                                                          \
  APPROXCC_C Real norm4d##suffix(Real a, Real b, Real c, Real d) noexcept {                                  \
    const Real values[] = {a, b, c, d};                                                                      \
    return norm##suffix(4, values);                                                                          \
  }                                                                                                          \
  APPROXCC_C Real rnorm4d##suffix(Real a, Real b, Real c, Real d) noexcept {                                 \
    const Real values[] = {a, b, c, d};                                                                      \
    return rnorm##suffix(4, values);                                                                         \
  }                                                                                                          \
  APPROXCC_C Real norm3d##suffix(Real a, Real b, Real c) noexcept { return norm4d##suffix(a, b, c, 0); }     \
  APPROXCC_C Real rnorm3d##suffix(Real a, Real b, Real c) noexcept { return rnorm4d##suffix(a, b, c, 0); }
APPROXCC_FOR_REAL(float, f)
APPROXCC_FOR_REAL(double, )
#undef APPROXCC_FOR_REAL

// The float overloads that CUDA has and C++ has not.
inline float exp10(float x) { return exp10f(x); }
inline float j0(float x) { return j0f(x); }
inline float j1(float x) { return j1f(x); }
inline float jn(int order, float x) { return jnf(order, x); }
inline float y0(float x) { return y0f(x); }
inline float y1(float x) { return y1f(x); }
inline float yn(int order, float x) { return ynf(order, x); }
inline void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
inline void sincospi(float x, float* sine, float* cosine) { sincospif(x, sine, cosine); }

APPROXCC_C float __sinf(float x) noexcept { return sinf(x); }
APPROXCC_C float __cosf(float x) noexcept { return cosf(x); }
APPROXCC_C float __tanf(float x) noexcept { return tanf(x); }
APPROXCC_C float __tanhf(float x) noexcept { return tanhf(x); }
APPROXCC_C float __expf(float x) noexcept { return expf(x); }
APPROXCC_C float __exp10f(float x) noexcept { return exp10f(x); }
APPROXCC_C float __logf(float x) noexcept { return logf(x); }
APPROXCC_C float __log2f(float x) noexcept { return log2f(x); }
APPROXCC_C float __log10f(float x) noexcept { return log10f(x); }
/// The GPU goes through log2(x), so a negative base has no power.
APPROXCC_C float __powf(float x, float y) noexcept { return x < 0 ? NAN : powf(x, y); }
APPROXCC_C void __sincosf(float x, float* sine, float* cosine) noexcept { sincosf(x, sine, cosine); }
APPROXCC_C float __fdividef(float a, float b) noexcept { return a / b; }
APPROXCC_C float __saturatef(float x) noexcept { return fminf(fmaxf(x, 0), 1); }
#undef APPROXCC_C

inline float min(float a, float b) { return fminf(a, b); }
inline float max(float a, float b) { return fmaxf(a, b); }
#define APPROXCC_MIN_MAX(A, B)                                                                               \
  inline double min(A a, B b) { return fmin(double{a}, double{b}); }                                         \
  inline double max(A a, B b) { return fmax(double{a}, double{b}); }
APPROXCC_MIN_MAX(double, double)
APPROXCC_MIN_MAX(float, double)
APPROXCC_MIN_MAX(double, float)
#undef APPROXCC_MIN_MAX
