// Prints, for each way of using a region, its name and the largest relative error against the host.
#include "regions.cuh"

#include <cstdio>

using optics::glow;
#define SLOPE(function) (function(x + kStep) - function(x - kStep)) / (2 * kStep)

constexpr int kThreads = 32;
constexpr double kStep = 1e-3;

__host__ __device__ double doubled(double x) {
  double sum = 0;
#pragma unroll
  for (int k = 0; k < 2; ++k) sum += glow(x);
  return sum;
}

__host__ __device__ double inverse(double target) {
  double x = 1.5;
  while (true) {
    const double miss = glow(x) - target;
    if (fabs(miss) < 1e-9) return x;
    x -= miss / 8;
  }
}

enum Use {
  Plain,
  Wrapped,
  Functor,
  Member,
  Statement,
  Slope,
  Curvature,
  WrappedSlope,
  FunctorSlope,
  MemberSlope,
  StatementSlope,
  Root,
  kUses
};
const char* const kNames[] = {"plain",         "wrapped",      "functor",         "member",
                              "statement",     "slope",        "curvature",       "wrapped_slope",
                              "functor_slope", "member_slope", "statement_slope", "root"};

__host__ __device__ void use(double x, double* results) {
  const optics::Lens<double> lens{3};
  results[Plain] = glow(x);
  results[Wrapped] = doubled(x);
  results[Functor] = lens(x);
  results[Member] = lens.dimmed(x);
  results[Statement] = haze(x);
  results[Slope] = SLOPE(optics::glow);
  results[Curvature] = (glow(x + kStep) - 2 * glow(x) + glow(x - kStep)) / (kStep * kStep);
  results[WrappedSlope] = SLOPE(doubled);
  results[FunctorSlope] = SLOPE(lens);
  results[MemberSlope] = SLOPE(lens.dimmed);
  results[StatementSlope] = SLOPE(haze);
  results[Root] = inverse(3 * x);
}

__host__ __device__ double inputOf(int thread) { return 1.1 + 0.8 * thread / kThreads; }

__global__ void useAll(double* results) { use(inputOf(threadIdx.x), results + kUses * threadIdx.x); }
__global__ void usePlainly(double* results) { results[threadIdx.x] = glow(inputOf(threadIdx.x)); }

int main() {
  static double found[kThreads][kUses];
  double* results;
  cudaMalloc(&results, sizeof found);
  usePlainly<<<1, kThreads>>>(results);
  useAll<<<1, kThreads>>>(results);
  if (cudaMemcpy(found, results, sizeof found, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  double worst[kUses] = {};
  for (int thread = 0; thread < kThreads; ++thread) {
    double exact[kUses];
    use(inputOf(thread), exact);
    for (int i = 0; i < kUses; ++i) worst[i] = fmax(worst[i], fabs(found[thread][i] / exact[i] - 1));
  }
  for (int i = 0; i < kUses; ++i) printf("%s %g\n", kNames[i], worst[i]);
}
