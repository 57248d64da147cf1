// It has no annotation, and reaches a region through -rdc.
__device__ float linkedBlend(float x, float y);

__device__ float results[64];
__global__ void linkedKernel() { results[threadIdx.x] = linkedBlend(threadIdx.x / 64.f, 0.5f); }

int launchLinked() {
  linkedKernel<<<1, 64>>>();
  return cudaDeviceSynchronize();
}
