// usage: long_run BILLIONS. Makes so many calls, and prints the memory that the process then holds.
#include "ramp_region.cuh"

#include <cstdio>
#include <cstdlib>
#include <sys/resource.h>

__global__ void many(float* sink, int step) {
  float sum = 0;
  for (int k = 0; k < 100; ++k)
    sum += ramp(((blockIdx.x * 1000 + threadIdx.x) * 100 + k) * 2654435761U / 4e9f, step);
  if (sum < 0) *sink = sum;
}

int main(int, char** arguments) {
  for (int step = 0; step < 10 * std::atoi(arguments[1]); ++step) many<<<1000, 1000>>>(nullptr, step);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  size_t free = 0, total = 0;
  cudaMemGetInfo(&free, &total);
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  std::printf("device_kb=%zu host_kb=%ld\n", (total - free) / 1024, usage.ru_maxrss);
}
