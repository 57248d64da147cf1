// Reaches the headers that sample a region on the GPU, and that of a block's region.
__global__ void swapped(const float* x, float* y) {
  __shared__ float pair[2];
#pragma approx range(x, 1, 2) range(blockDim.x, 2, 2)
  {
    pair[threadIdx.x] = __ldg(x) + threadIdx.x;
    __syncthreads();
    if (threadIdx.x == 0) *y = pair[1];
  }
}
