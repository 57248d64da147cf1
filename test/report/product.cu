#pragma approx matmul metric(l2) error(0.1 %)
__global__ void product(const float* a, const float* b, float* c, int size) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= size || column >= size) return;
  float sum = 0;
  for (int k = 0; k < size; ++k) sum += a[row * size + k] * b[k * size + column];
  c[row * size + column] = sum;
}

void multiply(const float* a, const float* b, float* c) {
  product<<<dim3(64, 64), dim3(16, 16)>>>(a, b, c, 1024);
}
