// Device memory, timing and result files for the benchmark programs.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace harness {

[[noreturn]] inline void fail(const char* what, const char* detail) {
  std::fprintf(stderr, "error: %s: %s\n", what, detail);
  std::exit(1);
}

inline void check(cudaError_t status) {
  if (status != cudaSuccess) fail("CUDA", cudaGetErrorString(status));
}

inline void printGpu() {
  cudaDeviceProp gpu;
  check(cudaGetDeviceProperties(&gpu, 0));
  std::printf("gpu: %s\n", gpu.name);
}

/// Every byte is 0xff, so that a result that was never written is NaN. It lives until the program ends.
template <class Item> Item* allocate(size_t count) {
  Item* items;
  check(cudaMalloc(&items, count * sizeof(Item)));
  check(cudaMemset(items, 0xff, count * sizeof(Item)));
  return items;
}

/// `count` items on the device: `pattern`, over and over.
template <class Item> Item* repeat(const std::vector<Item>& pattern, size_t count) {
  Item* items = allocate<Item>(count);
  size_t filled = std::min(pattern.size(), count);
  check(cudaMemcpy(items, pattern.data(), filled * sizeof(Item), cudaMemcpyHostToDevice));
  for (; filled < count; filled *= 2)
    check(cudaMemcpy(items + filled, items, std::min(filled, count - filled) * sizeof(Item),
                     cudaMemcpyDeviceToDevice));
  return items;
}

template <class Item> std::vector<Item> download(const Item* items, size_t count) {
  std::vector<Item> copy(count);
  check(cudaMemcpy(copy.data(), items, count * sizeof(Item), cudaMemcpyDeviceToHost));
  return copy;
}

inline float median(std::vector<float> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

/// The median time of so many calls of `launch`. They are queued together, so the GPU does not wait for the host.
template <class Launch> float medianMilliseconds(int launches, Launch launch) {
  std::vector<cudaEvent_t> events(launches + 1);
  for (cudaEvent_t& event : events) check(cudaEventCreate(&event));
  for (int i = 0; i <= launches; ++i) {
    if (i > 0) launch();
    check(cudaGetLastError());
    check(cudaEventRecord(events[i]));
  }
  check(cudaEventSynchronize(events.back()));
  std::vector<float> times(launches);
  for (int i = 0; i < launches; ++i) check(cudaEventElapsedTime(&times[i], events[i], events[i + 1]));
  for (const cudaEvent_t event : events) check(cudaEventDestroy(event));
  return median(times);
}

/// The times of `launch(0)`, `launch(1)` and so on, each of which ends before the next starts.
template <class Launch> std::vector<float> millisecondsOfEach(int launches, Launch launch) {
  std::vector<float> times(launches);
  for (int i = 0; i < launches; ++i) times[i] = medianMilliseconds(1, [&] { launch(i); });
  return times;
}

/// Each block reads and writes so many vectors, and does nothing else.
static __global__ void moveOnly(const uint4* __restrict__ in, int reads, uint4* __restrict__ out,
                                int writes) {
  unsigned mix = 0;
#pragma unroll 4
  for (int i = threadIdx.x; i < reads; i += blockDim.x) {
    const uint4 item = in[size_t{blockIdx.x} * reads + i];
    mix |= ~(item.x & item.y & item.z & item.w);
  }
  // `mix` is 0, but the compiler cannot tell, and so keeps the loads of threads that store nothing.
  for (int i = threadIdx.x; i < writes + mix; i += blockDim.x)
    out[size_t{blockIdx.x} * writes + i] = {mix, mix, mix, mix};
}

/// The memory floor: the time to read and write so many bytes a call, once each.
inline float floorMilliseconds(size_t calls, int bytesRead, int bytesWritten, int launches) {
  constexpr int kCallsPerBlock = 1024;
  const size_t blocks = (calls + kCallsPerBlock - 1) / kCallsPerBlock;
  const int reads = bytesRead * kCallsPerBlock / sizeof(uint4);
  const int writes = bytesWritten * kCallsPerBlock / sizeof(uint4);
  const uint4* in = allocate<uint4>(blocks * reads);
  uint4* out = allocate<uint4>(blocks * writes);
  return medianMilliseconds(launches, [&] { moveOnly<<<blocks, 256>>>(in, reads, out, writes); });
}

/// Writes columns of equal length as a two-dimensional NumPy array.
inline void saveColumns(const char* path, const std::vector<std::vector<double>>& columns) {
  const size_t rows = columns.front().size();
  std::vector<double> table;
  for (size_t row = 0; row < rows; ++row)
    for (const std::vector<double>& column : columns) table.push_back(column[row]);
  char header[118];
  std::snprintf(header, sizeof header, "{'descr': '<f8', 'fortran_order': False, 'shape': (%zu, %zu)}", rows,
                columns.size());
  std::FILE* file = std::fopen(path, "wb");
  if (!file || std::fprintf(file, "\x93NUMPY\x01%c%c%c%-117s\n", 0, 118, 0, header) < 0 ||
      std::fwrite(table.data(), sizeof(double), table.size(), file) != table.size() || std::fclose(file) != 0)
    fail("cannot write", path);
}

} // namespace harness
