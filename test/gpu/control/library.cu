#include "regions.cuh"

__device__ float libraryResults[32];
static __global__ void libraryKernel() { libraryResults[threadIdx.x] = blend(threadIdx.x / 32.f, -0.5f); }

__attribute__((visibility("default"))) int launchInLibrary() {
  libraryKernel<<<1, 32>>>();
  return cudaDeviceSynchronize();
}
