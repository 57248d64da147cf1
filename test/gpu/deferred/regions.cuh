// Square roots by many steps of Newton's method: dear enough to defer, and straight enough on [1, 2] to fit at once.
#pragma once

__device__ inline float newton(float x) {
  float y = x;
#pragma unroll 1
  for (int step = 0; step < 200; ++step) y = 0.5f * (y + x / y);
  return y;
}

#pragma approx error(2 %) metric(max_rel) range(x, 1, 2)
__device__ inline float root(float x) { return newton(x); }

template <class Real> struct Root {
#pragma approx error(2 %) metric(max_rel) range(x, 1, 2)
  __device__ Real operator()(Real x) const { return newton(x); }
};
