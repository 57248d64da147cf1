// Only one of two architectures reaches the region, so the other's code has no kernels to defer to.
#include "regions.cuh"

__global__ void roots(float* values) {
#if __CUDA_ARCH__ >= 900
  values[threadIdx.x] = root(values[threadIdx.x]);
#else
  values[threadIdx.x] = newton(values[threadIdx.x]);
#endif
}

void launch(float* values) { roots<<<1, 32>>>(values); }
