// What each shape's program needs: seeded inputs on the GPU, and its results as lines of "kind name values...".
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int kBlock = 128;
constexpr int kBlocks = 64;
constexpr int kCount = kBlocks * kBlock;

__device__ inline int threadNumber() { return blockIdx.x * blockDim.x + threadIdx.x; }

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
  std::exit(1);
}

inline double uniform(double low, double high) {
  static unsigned long long state = 1;
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return low + (high - low) * static_cast<double>(state >> 11) / 9007199254740992.0;
}

template <class Make> auto generate(Make make, int count = kCount) {
  std::vector<decltype(make())> values;
  for (int i = 0; i < count; ++i) values.push_back(make());
  decltype(make())* onDevice;
  check(cudaMalloc(&onDevice, count * sizeof values[0]));
  check(cudaMemcpy(onDevice, values.data(), count * sizeof values[0], cudaMemcpyHostToDevice));
  return onDevice;
}

template <class Number = float> Number* between(double low, double high, int count = kCount) {
  return generate([=] { return static_cast<Number>(uniform(low, high)); }, count);
}

/// Outputs start with this value, and a comparison requires that the same ones keep it.
template <class Number = float> Number* untouched(int count = kCount) { return between<Number>(-77, -77, count); }

template <class Number> void print(const char* kind, const char* name, const Number* onDevice, int count) {
  check(cudaGetLastError());
  std::vector<Number> values(count);
  check(cudaMemcpy(values.data(), onDevice, count * sizeof(Number), cudaMemcpyDeviceToHost));
  std::printf("%s %s", kind, name);
  for (const Number value : values) std::printf(" %.17g", static_cast<double>(value));
  std::printf("\n");
}

/// Results that a network gives, within 2%.
template <class Number> void approximate(const char* name, const Number* values, int count = kCount) { print("approximate", name, values, count); }
/// Integers that a network gives, of which 2% may differ.
template <class Number> void classes(const char* name, const Number* values, int count = kCount) { print("classes", name, values, count); }
/// Results that must not change at all.
template <class Number> void exact(const char* name, const Number* values, int count = kCount) { print("exact", name, values, count); }
