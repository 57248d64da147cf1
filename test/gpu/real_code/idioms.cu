// Everyday ways to write a region, each launched in blocks that end in a partial warp.
#include "driver.cuh"

#include <cuda_fp16.h>
#include <new>

constexpr int kCalls = 150, kThreads = 50;
__device__ int callIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }

#pragma approx error(0.5 %) range(drive, 0.5, 2)
__device__ void relax(const double& drive, double* level) {
  *level = 1;
  for (int step = 0; step < 12; ++step) *level = sqrt(drive + *level);
}
__global__ void relaxAll(const double* drive, double* level) {
  relax(drive[callIndex()], level + callIndex());
}

/// Past the last call, `rate` is not valid.
__global__ void discountAll(const double* rate, double* value, int count) {
  const int i = callIndex();
  if (i >= count || rate[i] <= 0) return;
  const double horizon = 3 + rate[i];
#pragma approx error(0.5 %) range(rate[i], 0.5, 2) range(horizon, 3.5, 5)
  {
    double total = horizon;
    for (double left = horizon; left > 2.5; left *= 0.1) total += exp(-rate[i]);
    value[i] = total;
  }
}

__global__ void coolAll(const double* start, double* steps) {
  const int i = callIndex();
  double heat = start[i];
  steps[i] = -1;
#pragma approx error(0.5 %) range(heat, 0.5, 2) range(steps[i], -1, -1)
  for (int step = 0; step < 9; ++step) {
    heat = 0.5 * heat + 0.1;
    if (step >= 3 && heat < 1) {
      steps[i] = exp(heat);
      break;
    }
  }
}

struct Expansion {
  const double* terms;
  int count;
};
__device__ const double kTerms[] = {2, 0.5, 0.25};
__device__ const Expansion kExpansion = {kTerms, 3};

__device__ double twice(double (*function)(double), double x) { return function(function(x)); }
__device__ double soften(double x) { return log1p(x); }
__device__ void shift(double* pair) {
  const double next[2] = {pair[1], pair[0] + pair[1]};
  memcpy(pair, next, 2 * sizeof(double));
}

#pragma approx error(0.5 %) range(x, 0.5, 2)
__device__ double expand(double x) {
  const Expansion* expansion = &kExpansion;
  double pair[2] = {twice(soften, x), 0};
  for (int k = 0; k < expansion->count; ++k) pair[1] += expansion->terms[k] * pow(x, k + 0.5);
  shift(pair);
  return pair[1];
}
__global__ void expandAll(double* x) { x[callIndex()] = expand(x[callIndex()]); }

struct Short {
  unsigned short bits;
  Short() = default;
  __host__ __device__ Short(float value) : bits(__half_as_ushort(__float2half(value))) {}
  __host__ __device__ operator float() const { return __half2float(__ushort_as_half(bits)); }
};

#pragma approx error(0.5 %) range(x, 0.5, 2)
__device__ Short swell(Short x) { return expf(x); }
__global__ void swellAll(Short* x) { x[callIndex()] = swell(x[callIndex()]); }

struct Rate {
  double value;
  __device__ explicit Rate(double x) : value(log1p(x)) {}
};

#pragma approx error(0.5 %) range(x, 0.5, 2)
__device__ double leap(double x) {
  Rate rate(x);
  if (x < 1) goto done;
  new (&rate) Rate(x * x);
done:
  return exp(x) + rate.value;
}
__global__ void leapAll(double* x) { x[callIndex()] = leap(x[callIndex()]); }

/// The last call's lower row ends where the allocation does.
__constant__ size_t pitch = kCalls / 2 * sizeof(double);

#pragma approx error(0.5 %) range(rows, 0.5, 2)
__device__ double join(const double* rows) {
  return rows[0] * exp(*reinterpret_cast<const double*>(reinterpret_cast<const char*>(rows) + pitch));
}
__global__ void joinAll(const double* rows, double* joined) {
  if (callIndex() < kCalls / 2) joined[callIndex()] = join(rows + callIndex());
}

struct Tint {
  double parts[2];
  __device__ explicit Tint(double x) : parts{x, 2 * x} {}
};

__global__ void tintAll(double* x) {
  const double light = x[callIndex()];
  Tint tint(1);
#pragma approx error(0.5 %) range(light, 0.5, 2) range(tint.parts[0], 1, 1) range(tint.parts[1], 2, 2)
  if (log(light) > 0) tint = Tint(exp(log(light) * light));
  x[callIndex()] = tint.parts[0] + tint.parts[1];
}

int main() {
  const auto inputs = [] { return evenlySpaced<double>(kCalls, 0.5, 2); };
  double *x = inputs(), *y = inputs();
  relaxAll<<<kCalls / kThreads, kThreads>>>(x, y);
  print("relax", y, kCalls);
  discountAll<<<kCalls / kThreads + 1, kThreads>>>(x, y, kCalls);
  print("discount", y, kCalls);
  coolAll<<<kCalls / kThreads, kThreads>>>(x, y);
  print("cool", y, kCalls);
  relaxAll<<<kCalls / kThreads, kThreads>>>(x, x);
  print("aliased", x, kCalls);
  expandAll<<<kCalls / kThreads, kThreads>>>(x = inputs());
  print("expand", x, kCalls);
  leapAll<<<kCalls / kThreads, kThreads>>>(x = inputs());
  print("leap", x, kCalls);
  joinAll<<<2, kThreads>>>(x = inputs(), y);
  print("join", y, kCalls / 2);
  tintAll<<<kCalls / kThreads, kThreads>>>(x);
  print("tint", x, kCalls);
  Short* shorts = evenlySpaced<Short>(kCalls, 0.5, 2);
  swellAll<<<kCalls / kThreads, kThreads>>>(shorts);
  print("swell", shorts, kCalls);
}
