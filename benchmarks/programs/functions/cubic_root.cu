// A root of a x³ + b x² + c x + d, by 20 Newton steps. Rare calls start where the slope is nearly 0, and diverge.
#pragma approx metric(l1) error(0.1 %) range(a, 0, 20) range(b, 0, 20) range(c, 0, 20) range(d, -600, -200)  \
    range(start, 0, 10)
__device__ float cubic_root(float a, float b, float c, float d, float start) {
  float x = start;
  for (int step = 0; step < 20; ++step) x -= (((a * x + b) * x + c) * x + d) / ((3 * a * x + 2 * b) * x + c);
  return x;
}

__global__ void solve(const float4* cubics, float* guesses) {
  const float4 cubic = cubics[threadIdx.x];
  guesses[threadIdx.x] = cubic_root(cubic.x, cubic.y, cubic.z, cubic.w, guesses[threadIdx.x]);
}
