// Small helpers for launching kernels.
#pragma once

#include "../suite/device.h"

namespace harness {

inline int blocksFor(int items, int perBlock) { return (items + perBlock - 1) / perBlock; }

template <class Item> Item* upload(const std::vector<Item>& items) { return repeat(items, items.size()); }

inline void printGpu() {
  cudaDeviceProp gpu;
  check(cudaGetDeviceProperties(&gpu, 0));
  std::printf("gpu: %s\n", gpu.name);
}

} // namespace harness
