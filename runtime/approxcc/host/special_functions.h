// The functions of CUDA's math library that take more than a line to get from libm's.
#pragma once

#include <math.h>

namespace approxcc::host {

inline constexpr double kPi = 3.14159265358979323846;
inline constexpr double kRootPi = 1.77245385090551602730;
inline constexpr double kRootTwo = 1.41421356237309504880;

/// The argument is reduced before it is multiplied, which is exact.
inline double sinPi(double x) {
  const double turn = remainder(x, 2.0);
  return sin(kPi * (fabs(turn) > 0.5 ? copysign(1.0, turn) - turn : turn));
}

inline double cosPi(double x) { return sin(kPi * (0.5 - fabs(remainder(x, 2.0)))); }

/// exp(x²) erfc(x).
inline double scaledErfc(double x) {
  if (x < -27) return HUGE_VAL;
  if (x < 25) return exp(x * x) * (1 + fma(x, x, -(x * x))) * erfc(x);
  // erfc is about to underflow, and the asymptotic series is exact to double by its eighth term.
  double sum = 1;
  for (int odd = 15; odd > 0; odd -= 2) sum = 1 - sum * odd / (2 * x * x);
  return sum / kRootPi / x;
}

/// Newton's method, where `step(x)` is f(x) / f'(x).
template <class Step> double solve(double x, Step step) {
  for (int i = 0; i < 32; ++i) {
    const double change = step(x);
    x -= change;
    if (fabs(change) <= 1e-9 * fabs(x)) break;
  }
  return x;
}

/// For |y| ≤ 0.5.
inline double inverseErfNearZero(double y) {
  return solve(y * kRootPi / 2, [y](double x) { return (erf(x) - y) * kRootPi / 2 * exp(x * x); });
}

inline double inverseErfc(double y) {
  if (!(y >= 0 && y <= 2)) return NAN;
  if (y > 1.5) return -inverseErfc(2 - y);
  if (y >= 0.5) return inverseErfNearZero(1 - y);
  if (y == 0) return HUGE_VAL;
  // In logarithms the tail is nearly a parabola, and nothing underflows.
  const double target = log(y);
  return solve(sqrt(-target), [target](double x) {
    const double scaled = scaledErfc(x);
    return (target + x * x - log(scaled)) * scaled * kRootPi / 2;
  });
}

inline double inverseErf(double y) {
  return fabs(y) <= 0.5 ? inverseErfNearZero(y) : copysign(inverseErfc(1 - fabs(y)), y);
}

/// The modified Bessel function of order 0 or 1. Its power series has no cancellation.
inline double besselI(int order, double x) {
  double term = order == 0 ? 1 : x / 2;
  double sum = term;
  for (double k = 1; fabs(term) > 1e-17 * fabs(sum); ++k) {
    term *= x * x / (4 * k * (k + order));
    sum += term;
  }
  return isnan(x) ? x : sum;
}

template <class Real> double length(int count, const Real* coordinates) {
  double sum = 0;
  for (int i = 0; i < count; ++i) sum = hypot(sum, static_cast<double>(coordinates[i]));
  return sum;
}

} // namespace approxcc::host
