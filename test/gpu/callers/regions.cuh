#pragma once
#include <cmath>

namespace optics {

__host__ __device__ double glow(double heat, double depth = 1);

#pragma approx error(2 %) range(heat, 1, 2) range(depth, 0.5, 1.5)
__host__ __device__ double glow(double heat, double depth) { return 1 + exp(heat) * log(1 + depth * heat); }

template <class Real> struct Lens {
  Real power;
  __host__ __device__ Real operator()(Real x) const { return power * glow(x); }
  __host__ __device__ Real dimmed(Real x) const;
};

template <class Real> __host__ __device__ Real Lens<Real>::dimmed(Real x) const {
  return (*this).power + glow(x);
}

} // namespace optics

static __host__ __device__ __forceinline__ double haze(double heat) {
  double thickness;
#pragma approx error(2 %) range(heat, 1, 2)
  thickness = 2 + sin(heat) * exp(heat);
  return thickness / 2;
}
