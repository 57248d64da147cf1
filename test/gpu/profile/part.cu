// Compiled twice: each PART, 0 or 1, makes half of the calls from a translation unit of its own.
#include "ramp.cuh"

static __device__ int wrongResults;

static __global__ void __launch_bounds__(1024, 2) wide(int step) {
  callRamp(blockIdx.x * blockDim.x + threadIdx.x, step, &wrongResults);
}

template <int Part> bool runPart();

template <> bool runPart<PART>() {
  for (int step = PART; step < kSteps; step += 2) wide<<<kThreads / 1024 + 1, 1024>>>(step);
  int wrong = 1;
  return cudaGetLastError() == cudaSuccess &&
         cudaMemcpyFromSymbol(&wrong, wrongResults, sizeof wrong) == cudaSuccess && wrong == 0;
}
