// One region in each state, with text that a page must not take for markup.
#pragma approx error(3 %) range(x, -1, 1) range(scale, 0.1, 10, log)
__device__ void wave(float x, float scale, float& height, float& slope) {
  // </td></table><img src=x onerror="console.error(1)"> &amp; {{title}} <!--
  float sum = 0;
  for (int i = 0; i < 2000; ++i) sum += sinf(2 * x + i * 1e-4f);
  height = sum + 3000;
  slope = x + logf(scale) + 5;
}

#pragma approx range(x, 0, 1)
__device__ float cheap(float x) { return x + 1; }

#pragma approx
__device__ float noisy(float x) {
  printf("<script>console.error(2)</script>");
  return x;
}

template <int kSteps> __global__ void walk(float* values) {
  float x = values[threadIdx.x];
#pragma approx name(steps)
  for (int i = 0; i < kSteps; ++i) {
    x = x < 0 ? expf(x) : cosf(x); // }
  }
  values[threadIdx.x] = x;
}

__global__ void all(float* v) {
  wave(v[0], v[1], v[2], v[3]);
  v[4] = cheap(v[5]) + noisy(v[6]);
}

void launch(float* values) { walk<500><<<1, 32>>>(values); }
