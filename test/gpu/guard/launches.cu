// Runs an approximated region in awkward launches. Prints what is wrong, and exits with the number of faults.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <vector>

#ifndef MOST_CALLS
#define MOST_CALLS 1000003
#endif

constexpr double kBudget = 0.02;

template <class Real> __host__ __device__ Real exactRipple(Real x, Real y) {
  Real sum = 0;
#pragma unroll 1
  for (int k = 1; k <= 48; ++k) sum += (1 + x * y / k) / (1 + (x - y) * (x - y) + k * y);
  return sum;
}

#pragma approx metric(max_abs) error(kBudget) range(x, 0, 1) range(y, 0.5, 2)
__device__ float ripple(float x, float y) { return exactRipple(x, y); }

enum class Flow { Straight, Branch, Loop };

__host__ __device__ int tripsOf(Flow flow, float2 input) {
  if (flow == Flow::Branch) return input.x > 0.4f ? 1 : 0;
  return flow == Flow::Loop ? 1 + static_cast<int>(input.y * 977) % 5 : 1;
}

template <Flow Kind, bool IsExact> __global__ void apply(const float2* inputs, float* outputs, int count) {
  const int inBlock = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  const int i = blockIdx.x * blockDim.x * blockDim.y * blockDim.z + inBlock;
  if (i >= count) return;
  const float2 input = inputs[i];
  float sum = 0;
  for (int trip = 0; trip < tripsOf(Kind, input); ++trip) {
    const float x = input.x / (1 + trip);
    sum += IsExact ? exactRipple(x, input.y) : ripple(x, input.y);
  }
  outputs[i] = sum;
}

/// Holds so many values across the region that it only just fits a block of 1024 before the rewrite.
constexpr int kHeld = 42;
__global__ void crowded(const float2* inputs, float* outputs, volatile float* scratch) {
  float held[kHeld];
#pragma unroll
  for (int k = 0; k < kHeld; ++k) held[k] = scratch[k * 1024 + threadIdx.x];
  outputs[threadIdx.x] = ripple(inputs[threadIdx.x].x, inputs[threadIdx.x].y);
#pragma unroll
  for (int k = 0; k < kHeld; ++k) scratch[k * 1024 + threadIdx.x] = held[kHeld - 1 - k];
}

int faults = 0;

void expect(bool holds, const char* what, int count, dim3 block) {
  if (holds) return;
  std::printf("%s: %d threads in blocks of %ux%ux%u\n", what, count, block.x, block.y, block.z);
  ++faults;
}

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::printf("%s\n", cudaGetErrorString(status));
  std::exit(99);
}

/// The buffers have no spare element, so that memcheck sees any access past the last thread's.
template <class Launch> std::vector<float> run(const std::vector<float2>& inputs, Launch launch) {
  float2* deviceInputs;
  float* deviceOutputs;
  std::vector<float> outputs(inputs.size());
  check(cudaMalloc(&deviceInputs, inputs.size() * sizeof(float2)));
  check(cudaMalloc(&deviceOutputs, outputs.size() * sizeof(float)));
  check(cudaMemcpy(deviceInputs, inputs.data(), inputs.size() * sizeof(float2), cudaMemcpyHostToDevice));
  check(cudaMemset(deviceOutputs, 0x7f, outputs.size() * sizeof(float)));
  launch(deviceInputs, deviceOutputs);
  check(cudaGetLastError());
  check(cudaMemcpy(outputs.data(), deviceOutputs, outputs.size() * sizeof(float), cudaMemcpyDeviceToHost));
  check(cudaFree(deviceInputs));
  check(cudaFree(deviceOutputs));
  return outputs;
}

template <Flow Kind, bool IsExact = false>
std::vector<float> run(const std::vector<float2>& inputs, dim3 block) {
  const int count = static_cast<int>(inputs.size());
  const int threads = block.x * block.y * block.z;
  return run(inputs, [&](const float2* in, float* out) {
    apply<Kind, IsExact><<<(count + threads - 1) / threads, block>>>(in, out, count);
  });
}

std::vector<float2> randomInputs(int count) {
  std::mt19937 random(count);
  std::uniform_real_distribution<float> unit;
  std::vector<float2> inputs(count);
  for (float2& input : inputs) input = {unit(random), 0.5f + 1.5f * unit(random)};
  return inputs;
}

std::vector<double> reference(Flow flow, const std::vector<float2>& inputs) {
  std::vector<double> sums(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i)
    for (int trip = 0; trip < tripsOf(flow, inputs[i]); ++trip)
      sums[i] += exactRipple<double>(inputs[i].x / (1 + trip), inputs[i].y);
  return sums;
}

bool isWithinBudget(Flow flow, const std::vector<float2>& inputs, const std::vector<double>& truth,
                    const std::vector<float>& outputs) {
  for (std::size_t i = 0; i < inputs.size(); ++i)
    if (!(std::fabs(outputs[i] - truth[i]) <= kBudget * tripsOf(flow, inputs[i]))) return false;
  return true;
}

bool isSame(float a, float b) { return a == b || (std::isnan(a) && std::isnan(b)); }

void checkBadLanes(const std::vector<float2>& good, dim3 block) {
  const float2 bad[] = {{NAN, 1},    {0.5f, NAN}, {INFINITY, 1}, {0.5f, -INFINITY},
                        {-1e-3f, 1}, {1.001f, 1}, {0.5f, 7e4f},  {3e38f, 0.49f}};
  const int count = static_cast<int>(good.size());
  std::vector<float2> mixed = good;
  for (int i = 0; i < count; i += 11) mixed[i] = bad[i / 11 % 8];
  const std::vector<float> before = run<Flow::Straight>(good, block);
  const std::vector<float> after = run<Flow::Straight>(mixed, block);
  const std::vector<float> exact = run<Flow::Straight, true>(mixed, block);
  int wrongBad = 0, wrongGood = 0, approximated = 0;
  for (int i = 0; i < count; ++i) {
    if (i % 11 == 0)
      wrongBad += !isSame(after[i], exact[i]);
    else
      wrongGood += !isSame(after[i], before[i]);
    approximated += !isSame(after[i], exact[i]);
  }
  expect(wrongBad == 0, "a lane outside the domain did not get the exact result", count, block);
  expect(wrongGood == 0, "a lane's result changed with its neighbour's input", count, block);
  const int threads = block.x * block.y * block.z;
  if (count >= 128 && threads >= 32)
    expect(approximated > count / 2, "full warps did not run the network", count, block);
}

template <Flow Kind>
void checkFlow(const std::vector<float2>& inputs, const std::vector<dim3>& blocks, const char* what) {
  const std::vector<double> truth = reference(Kind, inputs);
  for (const dim3 block : blocks)
    expect(isWithinBudget(Kind, inputs, truth, run<Kind>(inputs, block)), what,
           static_cast<int>(inputs.size()), block);
}

int main() {
  const std::vector<dim3> blocks = {16, 100, 256, 1024, {7, 5}, {8, 8, 2}};
  for (const int count : {1, 31, 33, 129, MOST_CALLS}) {
    const std::vector<float2> inputs = randomInputs(count);
    checkFlow<Flow::Straight>(inputs, blocks, "wrong after an early return");
    checkFlow<Flow::Branch>(inputs, blocks, "wrong under a branch");
    checkFlow<Flow::Loop>(inputs, blocks, "wrong in an uneven loop");
    for (const dim3 block : blocks) checkBadLanes(inputs, block);
  }

  float* scratch;
  check(cudaMalloc(&scratch, kHeld * 1024 * sizeof(float)));
  check(cudaMemset(scratch, 0, kHeld * 1024 * sizeof(float)));
  const std::vector<float2> inputs = randomInputs(1024);
  const std::vector<float> outputs =
      run(inputs, [&](const float2* in, float* out) { crowded<<<1, 1024>>>(in, out, scratch); });
  expect(isWithinBudget(Flow::Straight, inputs, reference(Flow::Straight, inputs), outputs),
         "wrong with few registers", 1024, 1024);
  check(cudaFree(scratch));
  return faults;
}
