// Even inputs on the device, and results as a line of numbers after a name.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

template <class Type> Type* evenlySpaced(int count, double low, double high) {
  std::vector<Type> values(count);
  for (int i = 0; i < count; ++i) values[i] = static_cast<Type>(low + (high - low) * (i + 0.5) / count);
  Type* copy = nullptr;
  cudaMalloc(&copy, count * sizeof(Type));
  cudaMemcpy(copy, values.data(), count * sizeof(Type), cudaMemcpyHostToDevice);
  return copy;
}

template <class Type> void print(const char* name, const Type* results, int count) {
  std::vector<Type> values(count);
  if (cudaMemcpy(values.data(), results, count * sizeof(Type), cudaMemcpyDeviceToHost) != cudaSuccess)
    std::exit(1);
  std::printf("%s", name);
  for (const Type value : values) std::printf(" %.17g", static_cast<double>(value));
  std::printf("\n");
}
