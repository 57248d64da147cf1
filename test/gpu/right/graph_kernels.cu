// Kernels whose launches approxcc rewrites, for graph_editor.cu to capture.
#pragma approx range(x, 0, 1)
__device__ float line(float x) { return 3 * x + 1; }

__global__ void apply(const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = line(x[i]);
}

void launch(cudaStream_t stream, int count, const float* x, float* y) {
  apply<<<count / 256, 256, 0, stream>>>(x, y);
}
