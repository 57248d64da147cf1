// `program NAME CALLS` runs one region on a text file of calls, and prints its results. Only some lanes of a warp make
// a call, and the blocks end in a partial warp.
#include <approxcc/control.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

// Tables.

#pragma approx error(1e-10) range(x, 0.001, 100)
__device__ double ripple(double x) {
  double sum = 0;
  for (int k = 1; k <= 10; ++k) sum += pow(2 + x, -0.3 * k);
  return log(x) + sum * sin(x * x / 200);
}

#pragma approx error(1e-6) metric(p99_rel) range(order, 0, 4) range(x, 0.2, 15)
__device__ double tail(double order, double x) {
  double sum = 0.5 * exp(-x);
  for (int k = 1; k < 40; ++k) sum += exp(-x * cosh(0.2 * k)) * cosh(0.2 * k * order);
  return 0.2 * sum;
}

/// A pole, a kink, a jump at a cell's edge, a flag, a whole number and two outputs.
#pragma approx error(1e-5) technique(table) range(x, -2, 2) range(n, 1, 20)
__device__ void rough(float x, int n, bool isMirrored, float& steep, float& stepped) {
  steep = (isMirrored ? -1 : 1) / (x - 1.3f) + n;
  stepped = fabsf(x + 0.7f) + (x < 0 ? 1 : 3);
}

/// Its table is small enough for constant memory.
#pragma approx error(1e-10) technique(table) range(x, 1, 2)
__device__ double gentle(double x) { return log(1 + x) + sin(x); }

// Copies.

#pragma approx error(1e-5) technique(math) range(x, 1, 2) range(gap, 1e-6, 1e-4)
__device__ double slope(double x, double gap) {
  const double rise = (x + gap) * (x + gap) - x * x;
  return exp(-x) * rise / gap + log1p(x) * cos(x / 4);
}

/// Rare calls pass both ends of float.
#pragma approx error(1e-4) technique(math) range(x, -87.36, 88.04) range(y, 1, 2)
__device__ double extreme(double x, double y) { return sqrt(exp(x) * y) * log(2 + y); }

/// In float the test would never pass, and the index would round up to the table's size.
#pragma approx error(1e-5) technique(math) range(x, 0, 1)
__device__ double settle(double x) {
  const double weights[] = {1, 1, 1, 1};
  double root = 1, change;
  do {
    change = (root * root * root - 2 - x) / (3 * root * root);
    root -= change;
  } while (fabs(change) > 1e-13);
  return root * weights[static_cast<int>(x * 3.99999999999)];
}

/// Points of a lattice lie just on the cut-off.
#pragma approx error(1e-4) technique(math) range(x, 1, 4) range(y, 1, 4)
__device__ double cutOff(double x, double y) {
  const double sum = x + y;
  if (sum >= 4.9) return 1;
  return 2 + exp(-sum) * log(1 + y);
}

template <class Real> struct Pair {
  Real low, high;
  __device__ Pair operator*(Real factor) const { return {low * factor, high * factor}; }
};

__constant__ const double kTaps[] = {0.1, 0.2, 0.4, 0.2, 0.1};

__device__ void fold(Pair<double>& sums, double value, int kind) {
  switch (kind) {
  case 0: sums.low += exp(-value); return;
  case 1:
  case 2: sums.high += sqrt(value); break;
  default: sums = sums * (1 + value / 8);
  }
}

#pragma approx error(1e-5) technique(math) range(window, 0.5, 3)
__device__ Pair<double> blend(const double* window) {
  Pair<double> sums{1, 1};
  int kind = 0;
  const auto weigh = [&](int i) { return kTaps[i] * window[4 - i]; };
  for (int i = 0; i < 5; ++i) fold(sums, weigh(i), kind++ % 4);
  for (const double tap : kTaps) sums.low += tap;
  return sums;
}

#pragma approx error(0.1 %) metric(l2) technique(math)
__device__ float soften(float a, float b, float c) {
  const float weight = expf(-(a - b) * (a - b));
  return (a + weight * b + c) / (2 + weight);
}

// A network, for a profile in which the two points are close.

__device__ float shade(float value) { return logf(1 + powf(value / 100, 2.2f)); }

#pragma approx error(1 %) technique(network)
__device__ float contrast(float x1, float y1, float x2, float y2) {
  const float u = shade(x1) - shade(x2), v = shade(y1) - shade(y2);
  return sqrtf(u * u + 3 * v * v - u * v);
}

constexpr int kWidth = 5;
constexpr const char* kNames[] = {"ripple", "tail",   "rough",    "slope",  "extreme", "settle",
                                  "blend",  "soften", "contrast", "cutOff", "gentle"};

__global__ void run(int region, const double* calls, double2* results, int count) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x, i = thread - thread / 8 - 1;
  if (thread % 8 == 0 || i >= count) return;
  const double* x = calls + i * kWidth;
  float first = 0, second = 0;
  if (region == 0) results[i].x = ripple(x[0]);
  if (region == 1) results[i].x = tail(x[0], x[1]);
  if (region == 2)
    rough(x[0], static_cast<int>(x[1]), x[2] != 0, first, second), results[i] = {first, second};
  if (region == 3) results[i].x = slope(x[0], x[1]);
  if (region == 4) results[i].x = extreme(x[0], x[1]);
  if (region == 5) results[i].x = settle(x[0]);
  if (region == 6) {
    const Pair<double> sums = blend(x);
    results[i] = {sums.low, sums.high};
  }
  if (region == 7) results[i].x = soften(x[0], x[1], x[2]);
  if (region == 8) results[i].x = contrast(x[0], x[1], x[2], x[3]);
  if (region == 9) results[i].x = cutOff(x[0], x[1]);
  if (region == 10) results[i].x = gentle(x[0]);
}

int main(int /*count*/, char** words) {
  if (const char* model = std::getenv("RAISED"); model && !approxcc::load_model("gentle", model)) return 1;
  int region = 0;
  while (std::strcmp(kNames[region], words[1]) != 0) ++region;
  std::vector<double> inputs;
  std::FILE* file = std::fopen(words[2], "r");
  for (double value = 0; std::fscanf(file, "%lf", &value) == 1;) inputs.push_back(value);
  const int count = static_cast<int>(inputs.size()) / kWidth;
  std::vector<double2> found(count);
  double* calls = nullptr;
  double2* results = nullptr;
  cudaMalloc(&calls, inputs.size() * sizeof(double));
  cudaMalloc(&results, count * sizeof(double2));
  cudaMemset(results, 0, count * sizeof(double2));
  cudaMemcpy(calls, inputs.data(), inputs.size() * sizeof(double), cudaMemcpyHostToDevice);
  run<<<count / 70 + 1, 80>>>(region, calls, results, count);
  if (cudaMemcpy(found.data(), results, count * sizeof(double2), cudaMemcpyDeviceToHost) != cudaSuccess)
    return 1;
  for (const double2& each : found) std::printf("%.17g %.17g\n", each.x, each.y);
}
