// One model for each instantiation, members, and functors that Thrust calls.
// RUN: %regions
#include "Inputs/program.h"

#include <thrust/execution_policy.h>
#include <thrust/transform.h>

// CHECK-DAG: apply<Square>(float): unfitted
// CHECK-DAG: apply<later::Root>(float): unfitted
template <class Shape>
#pragma approx error(2%) range(x, 1, 2)
__device__ auto apply(float x) {
  return Shape()(x);
}
struct Square {
  __device__ float operator()(float x) const { return x * x; }
};
namespace later {
struct Root {
  __device__ double operator()(float x) const { return sqrt(static_cast<double>(x)); }
};
} // namespace later

// CHECK-DAG: norm<float, 2>({{.*}}): unfitted
// CHECK-DAG: norm<double, 3>({{.*}}): unfitted
// CHECK-DAG:   inputs v[0], v[1], v[2]
template <class Real, int Size> __global__ void norm(const float* x, float* out) {
  Real v[Size], length;
  for (int k = 0; k < Size; ++k) v[k] = x[k * kCount + threadNumber()];
#pragma approx error(2%) range(v, 1, 2)
  {
    Real sum = 0;
    for (const Real part : v) sum += part * part;
    length = sqrt(sum);
  }
  out[threadNumber()] = length;
}

class Scale {
public:
  __host__ __device__ explicit Scale(float factor) : hidden(factor) {}
  __device__ float factor() const { return hidden; }

private:
  float hidden;
};

// CHECK-DAG: Decay<float>::operator()(float): unfitted
// CHECK-DAG:   inputs rate, scale.hidden, t
template <class Real> struct Decay final {
  static constexpr Real kLongest = 2;
  Real rate;
  Scale scale;
  void launch() { norm<float, 2><<<1, 1>>>(nullptr, nullptr); }
  __device__ Real operator()(Real t) const;
};
#pragma approx error(2%) range(rate, 0.5, 1) range(scale, 1, 2) range(t, 0, kLongest)
template <class Number> __device__ Number Decay<Number>::operator()(Number t) const {
  return scale.factor() * exp(-rate * t);
}

struct Base {
  float offset;
};
struct Shifted : Base {
  // CHECK-DAG: shift: unfitted
  // CHECK-DAG:   inputs offset, x
#pragma approx error(2%) range(offset, 1, 2) range(x, 1, 2)
  __device__ float shift(float x) const { return logf(x + offset); }
  // CHECK-DAG: twice: unfitted
#pragma approx error(2%) range(x, 1, 2)
  static __device__ float twice(float x) { return 2 * sinf(x); }
};

__global__ void run(const float* x, float* out, Shifted shifted) {
  const int i = threadNumber();
  out[i] = apply<Square>(x[i]);
  out[kCount + i] = apply<later::Root>(x[i]);
  out[2 * kCount + i] = shifted.shift(x[i]);
  out[3 * kCount + i] = Shifted::twice(x[i]);
}

int main() {
  float *x = between(1, 2, 3 * kCount), *out = untouched(4 * kCount), *two = untouched(), *three = untouched(), *decayed = untouched();
  run<<<kBlocks, kBlock>>>(x, out, Shifted{{1.5f}});
  norm<float, 2><<<kBlocks, kBlock>>>(x, two);
  norm<double, 3><<<kBlocks, kBlock>>>(x, three);
  thrust::transform(thrust::device, x, x + kCount, decayed, Decay<float>{0.75f, Scale(1.5f)});
  approximate("square", out), approximate("root", out + kCount), approximate("member", out + 2 * kCount), approximate("static", out + 3 * kCount);
  approximate("two", two), approximate("three", three), approximate("functor", decayed);
}
