// None of these callers costs a region any of its calls.
// RUN: approxcc regions %s -- --approx-force -arch=sm_90 | FileCheck %s --implicit-check-not='its result'
// CHECK: f: unfitted
// CHECK: g: unfitted
// CHECK: advance: unfitted
#include <curand_kernel.h>

#pragma approx range(x, 1, 2) range(y, 1, 2)
__host__ __device__ float f(float x, float y = 2) { return powf(x, y) + lgammaf(x) + erfcf(y); }
#pragma approx range(x, 1, 2)
__device__ float g(float x) { return powf(x, x) + lgammaf(x) + erfcf(x); }
#pragma approx range(place, 1, 2) range(speed, 1, 2)
__device__ void advance(float& place, float& speed) {
  float x = place, v = speed;
  for (int k = 0; k < 32; ++k) v -= 1e-4f * sinf(x), x += 1e-4f * v;
  place = x, speed = v;
}

__global__ void unrelated(float* a, const float* b, const float* c, float t, float h) {
  const int i = threadIdx.x;
  a[0] = f(b[i]) + f(b[i] + h);
  a[1] = f(b[i]) - c[i];
  a[2] = f(b[i]) - b[i];
  a[3] = f(b[i], t) - f(c[i], t);
  a[4] = f(t * b[i] + h) - f(t * c[i] + h);
  a[5] = f(b[i]) - g(b[i] + h);
  a[6] = f(b[i]) - f(1);
  a[7] = f(b[i], 1) - f(b[i], 2);
  a[8] = f(2 * b[i]) - f(b[i]);
  a[9] = f(b[i] + h) / f(b[i]);
  a[10] = b[i] * f(t) - c[i] * f(t - h);
  a[11] = expf(-f(t)) + f(t + h);
  a[12] = 1 - f(t) - f(t + h);
  a[13] = f(t) > f(t + h);
}
__global__ void overwritten(float* a, float x, float h) {
  float first = f(x);
  a[0] = first;
  first = x;
  a[1] = f(x + h) - first;
}
__global__ void statistics(float* a, int n) {
  float sum = 0, squares = 0, mean = 0, smooth = 0, compensated = 0, lost = 0;
  for (int k = 0; k < n; ++k) {
    const float y = f(a[k]);
    sum += y, squares += y * y;
    mean += (y - mean) / (k + 1);
    smooth += 0.1f * (y - smooth);
    const float term = y - lost, next = compensated + term;
    lost = (next - compensated) - term;
    compensated = next;
  }
  a[0] = squares / n - (sum / n) * (sum / n), a[1] = mean, a[2] = smooth, a[3] = compensated;
}
__global__ void gaps(float* a, const float* b, int n) {
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += f(a[k]) - f(b[k]);
  *a = sum;
}
__global__ void warpMean(float* a) {
  const float own = f(a[threadIdx.x]);
  float sum = own;
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_xor_sync(~0U, sum, offset);
  a[threadIdx.x] = own - sum / 32;
}
__global__ void centred(float* a) {
  float values[16], mean = 0, most = 0;
  for (int k = 0; k < 16; ++k) values[k] = f(a[k]), mean += values[k] / 16, most = fmaxf(most, values[k]);
  for (int k = 0; k < 16; ++k) a[k] = values[k] - mean + expf(values[k] - most);
}
__global__ void inPlace(float* a, float* b, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) a[i] = f(a[i]) - a[i], b[i] -= g(b[i]);
}
__global__ void pairs(float* force, const float* x, int n) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < i; ++j) {
      const float pull = f(x[i] - x[j]);
      force[i] += pull, force[j] -= pull;
    }
}
__global__ void iterations(float* a, float dt) {
  float x = a[0], v = a[1], before = x, oldRate = 0;
  for (int k = 0; k < 100; ++k) advance(x, v);
  for (int k = 0; k < 100; ++k) x += 0.5f * (g(x) - x);
  for (int k = 0; k < 100; ++k) v += (f(x) - 0.1f * v) * dt, x += v * dt;
  for (int k = 0; k < 100; ++k) {
    const float next = 2 * x - before + f(x) * dt * dt;
    before = x, x = next;
  }
  for (int k = 0; k < 100; ++k) {
    const float rate = f(x);
    x += dt * (1.5f * rate - 0.5f * oldRate);
    oldRate = rate;
  }
  *a = x;
}
__global__ void draws(float* a, curandState* state) { *a = f(1 + curand_uniform(state)) - f(1 + curand_uniform(state)); }

// The host's calls are always exact.
__host__ __device__ float reference(float x) { return f(x + 1e-3f) - f(x); }
float check(float x) { return reference(x) + f(x + 1e-3f) - f(x); }
