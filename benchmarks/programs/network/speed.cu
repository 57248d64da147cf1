// Times each model of models.h, guard included. Prints a line of JSON for each.
#include "../../harness/cuda/device.h"
#include "models.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace {

constexpr int kBlock = 256, kRepeats = 16, kTimings = 7;
constexpr std::size_t kValues = std::size_t{4} << 25;

/// Moves a model's bytes, and computes next to nothing.
template <int Inputs, int Outputs> struct MemoryFloor {
  static constexpr int kInputs = Inputs, kOutputs = Outputs;
  static __device__ bool run(const float* in, float* out) {
    float sum = 0;
    for (int k = 0; k < Inputs; ++k) sum += in[k];
    for (int k = 0; k < Outputs; ++k) out[k] = sum;
    return true;
  }
};

__global__ void fillInDomain(float* values) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned hash = index * 0x9e3779b9;
  hash = (hash ^ hash >> 16) * 0x7feb352d;
  values[index] = 0.51f + 1.48f * static_cast<float>(hash >> 8) / (1 << 24);
}

/// Each repeat depends on the one before. `nothing` is 0, which the compiler does not know.
template <class Model, int Repeats> __global__ void apply(const float4* in, float* out, float nothing) {
  const unsigned call = blockIdx.x * blockDim.x + threadIdx.x, calls = gridDim.x * blockDim.x;
  float x[Model::kInputs], y[Model::kOutputs];
#pragma unroll
  for (int k = 0; k < Model::kInputs; k += 4) {
    const float4 four = in[k / 4 * calls + call];
    x[k] = four.x, x[k + 1] = four.y, x[k + 2] = four.z, x[k + 3] = four.w;
  }
#pragma unroll 1
  for (int repeat = 0; repeat < Repeats; ++repeat) {
    if (!Model::run(x, y)) __trap();
#pragma unroll
    for (int k = 0; k < (Model::kInputs > Model::kOutputs ? Model::kInputs : Model::kOutputs); ++k)
      x[k % Model::kInputs] += nothing * y[k % Model::kOutputs];
  }
#pragma unroll
  for (int k = 0; k < Model::kOutputs; ++k) out[k * calls + call] = y[k];
}

struct Buffers {
  float4* in;
  float* out;
};

/// The median time of a warm launch, in picoseconds for each call that `lanes` threads a block make.
template <class Model, int Repeats> double picoseconds(Buffers buffers, std::size_t calls, int lanes) {
  const unsigned blocks = static_cast<unsigned>(calls / lanes);
  const std::vector<float> times = harness::millisecondsOfEach(
      1 + kTimings, [&](int) { apply<Model, Repeats><<<blocks, lanes>>>(buffers.in, buffers.out, 0); });
  return 1e9 * harness::median({times.begin() + 1, times.end()}) / (1.0 * blocks * lanes * Repeats);
}

template <class Model> void measure(Buffers buffers) {
  const std::size_t calls = kValues / std::max(Model::kInputs, Model::kOutputs);
  const double looped = picoseconds<Model, kRepeats>(buffers, calls / 4, kBlock);
  const double once = picoseconds<Model, 1>(buffers, calls, kBlock);
  const double floor = picoseconds<MemoryFloor<Model::kInputs, Model::kOutputs>, 1>(buffers, calls, kBlock);
  // A block of 31 is a partial warp. Its time is counted for 32 lanes, as the exact code's cost is.
  const double perThread = picoseconds<Model, kRepeats>(buffers, 1 << 17, 31) * 31 / 32;
  cudaFuncAttributes attributes;
  harness::check(cudaFuncGetAttributes(&attributes, apply<Model, 1>));
  std::printf("{\"name\": \"%s\", \"looped\": %g, \"once\": %g, \"floor\": %g, \"per_thread\": %g, "
              "\"registers\": %d}\n",
              Model::name(), looped, once, floor, perThread, attributes.numRegs);
}

template <class... Models> void measureAll(Buffers buffers) { (measure<Models>(buffers), ...); }

} // namespace

int main() {
  const Buffers buffers{harness::allocate<float4>(kValues / 4), harness::allocate<float>(kValues)};
  fillInDomain<<<kValues / kBlock, kBlock>>>(&buffers.in->x);
  measureAll<MODELS>(buffers);
}
