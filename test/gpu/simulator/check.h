#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(condition)                                                                                     \
  ((condition) ? void() : (std::fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), std::exit(1)))
#define SUCCEEDS(call) CHECK((call) == cudaSuccess)

template <class T> T* onDevice(const std::vector<T>& values) {
  T* copy = nullptr;
  SUCCEEDS(cudaMalloc(&copy, values.size() * sizeof(T)));
  SUCCEEDS(cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return copy;
}

template <class T> std::vector<T> onHost(const T* values, size_t count) {
  std::vector<T> copy(count);
  SUCCEEDS(cudaGetLastError());
  SUCCEEDS(cudaMemcpy(copy.data(), values, count * sizeof(T), cudaMemcpyDeviceToHost));
  return copy;
}
