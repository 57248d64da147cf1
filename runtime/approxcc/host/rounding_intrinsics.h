// CUDA's intrinsics that name a rounding mode, and those that reinterpret bits.
#pragma once

#include <fenv.h>
#include <math.h>
#include <string.h>

#include <limits>

namespace approxcc::host {

/// The operands and the result are volatile, or the compiler would move the operation past the change of mode.
template <int Mode, class Operation, class... Operands>
auto withRounding(Operation operation, Operands... operands) {
  if constexpr (Mode == FE_TONEAREST) {
    return operation(operands...);
  } else {
    const auto reread = [](auto value) {
      const volatile auto copy = value;
      return copy;
    };
    fesetround(Mode);
    const volatile auto result = operation(reread(operands)...);
    fesetround(FE_TONEAREST);
    return result;
  }
}

/// The GPU clamps what is out of range. NaN gives 0 from a float to 32 bits or fewer, and else only the top bit.
template <class Integer, class Real> Integer saturated(Real whole) {
  using Limits = std::numeric_limits<Integer>;
  if (isnan(whole))
    return sizeof(Integer) < 8 && sizeof(Real) < 8 ? 0
                                                   : static_cast<Integer>(1ULL << (8 * sizeof(Integer) - 1));
  if (whole <= static_cast<Real>(Limits::min())) return Limits::min();
  return whole >= static_cast<Real>(Limits::max()) ? Limits::max() : static_cast<Integer>(whole);
}

template <class To, class From> To bitsAs(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

} // namespace approxcc::host

#define APPROXCC_ROUNDED(mode, value, ...)                                                                   \
  return approxcc::host::withRounding<mode>([](auto a, auto... rest) { return value; }, __VA_ARGS__)

#define APPROXCC_ARITHMETIC(Real, prefix, fmaName, suffix, mode)                                             \
  inline Real prefix##add##suffix(Real x, Real y) { APPROXCC_ROUNDED(mode, (a + ... + rest), x, y); }        \
  inline Real prefix##sub##suffix(Real x, Real y) { APPROXCC_ROUNDED(mode, (a - ... - rest), x, y); }        \
  inline Real prefix##mul##suffix(Real x, Real y) { APPROXCC_ROUNDED(mode, (a * ... * rest), x, y); }        \
  inline Real prefix##div##suffix(Real x, Real y) { APPROXCC_ROUNDED(mode, (a / ... / rest), x, y); }        \
  inline Real prefix##rcp##suffix(Real x) { APPROXCC_ROUNDED(mode, 1 / a, x); }                              \
  inline Real prefix##sqrt##suffix(Real x) { APPROXCC_ROUNDED(mode, sqrt(a), x); }                           \
  inline Real fmaName##suffix(Real x, Real y, Real z) { APPROXCC_ROUNDED(mode, fma(a, rest...), x, y, z); }

#define APPROXCC_CONVERSIONS(Integer, name, suffix, mode, toWhole)                                           \
  inline Integer __float2##name##suffix(float x) { return approxcc::host::saturated<Integer>(toWhole(x)); }  \
  inline Integer __double2##name##suffix(double x) {                                                         \
    return approxcc::host::saturated<Integer>(toWhole(x));                                                   \
  }                                                                                                          \
  inline float __##name##2float##suffix(Integer x) { APPROXCC_ROUNDED(mode, static_cast<float>(a), x); }     \
  inline double __##name##2double##suffix(Integer x) { APPROXCC_ROUNDED(mode, static_cast<double>(a), x); }

#define APPROXCC_MODE(suffix, mode, toWhole)                                                                 \
  APPROXCC_ARITHMETIC(float, __f, __fmaf, suffix, mode)                                                      \
  APPROXCC_ARITHMETIC(double, __d, __fma, suffix, mode)                                                      \
  APPROXCC_CONVERSIONS(int, int, suffix, mode, toWhole)                                                      \
  APPROXCC_CONVERSIONS(unsigned, uint, suffix, mode, toWhole)                                                \
  APPROXCC_CONVERSIONS(long long, ll, suffix, mode, toWhole)                                                 \
  APPROXCC_CONVERSIONS(unsigned long long, ull, suffix, mode, toWhole)                                       \
  inline float __fmaf_ieee##suffix(float x, float y, float z) { return __fmaf##suffix(x, y, z); }            \
  inline float __double2float##suffix(double x) { APPROXCC_ROUNDED(mode, static_cast<float>(a), x); }

APPROXCC_MODE(_rn, FE_TONEAREST, rint)
APPROXCC_MODE(_rz, FE_TOWARDZERO, trunc)
APPROXCC_MODE(_ru, FE_UPWARD, ceil)
APPROXCC_MODE(_rd, FE_DOWNWARD, floor)
#undef APPROXCC_MODE
#undef APPROXCC_CONVERSIONS
#undef APPROXCC_ARITHMETIC
#undef APPROXCC_ROUNDED

inline float __frsqrt_rn(float x) { return 1 / sqrt(double{x}); }

inline int __float_as_int(float x) { return approxcc::host::bitsAs<int>(x); }
inline unsigned __float_as_uint(float x) { return approxcc::host::bitsAs<unsigned>(x); }
inline float __int_as_float(int x) { return approxcc::host::bitsAs<float>(x); }
inline float __uint_as_float(unsigned x) { return approxcc::host::bitsAs<float>(x); }
inline long long __double_as_longlong(double x) { return approxcc::host::bitsAs<long long>(x); }
inline double __longlong_as_double(long long x) { return approxcc::host::bitsAs<double>(x); }
inline int __double2hiint(double x) { return static_cast<int>(__double_as_longlong(x) >> 32); }
inline int __double2loint(double x) { return static_cast<int>(__double_as_longlong(x)); }
inline double __hiloint2double(int high, int low) {
  return approxcc::host::bitsAs<double>(static_cast<unsigned long long>(high) << 32 |
                                        static_cast<unsigned>(low));
}
