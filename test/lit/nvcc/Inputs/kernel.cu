#include "ripple.cuh"

__global__ void kernel(float* x) { x[threadIdx.x] = ripple(x[threadIdx.x], x[threadIdx.x + 32]); }
