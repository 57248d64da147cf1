struct Pair {
  float values[2];
};

// In the second call, the first store changes what the second reads.
#pragma approx
__device__ void swapAndDouble(const Pair& in, float (&out)[2]) {
  out[0] = 2 * in.values[1];
  out[1] = 2 * in.values[0];
}

__global__ void callBothWays(float* results) {
  Pair pair = {{1.0f * threadIdx.x, 100.0f + threadIdx.x}};
  float other[2];
  swapAndDouble(pair, other);
  swapAndDouble(pair, pair.values);
  results[threadIdx.x] = pair.values[1] + other[1];
}

int main() {
  float* results = nullptr;
  cudaMalloc(&results, 64 * sizeof(float));
  callBothWays<<<1, 64>>>(results);
  return cudaDeviceSynchronize();
}
