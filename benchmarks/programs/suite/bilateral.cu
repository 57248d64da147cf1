// A 5×5 bilateral filter over the frames of a grey video, which `--image FILE.pgm` fills.
#include "../../harness/cuda/run.h"

constexpr int kRadius = 2;
constexpr float kSpaceSigma = 1.5f;
constexpr float kToneSigma = 0.1f;

__device__ int mirror(int i, int size) { return i < 0 ? -i : i >= size ? 2 * size - 2 - i : i; }

__global__ void filter(const float* __restrict__ in, float* __restrict__ out, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const int frame = blockIdx.z * width * height;
#pragma approx metric(l2) name(bilateral)
  {
    const float centre = in[frame + y * width + x];
    float sum = 0, weights = 0;
#pragma unroll
    for (int dy = -kRadius; dy <= kRadius; ++dy)
#pragma unroll
      for (int dx = -kRadius; dx <= kRadius; ++dx) {
        const float pixel = in[frame + mirror(y + dy, height) * width + mirror(x + dx, width)];
        const float space = (dx * dx + dy * dy) / (2 * kSpaceSigma * kSpaceSigma);
        const float tone = (pixel - centre) * (pixel - centre) * (1 / (2 * kToneSigma * kToneSigma));
        const float weight = expf(-space - tone);
        sum += weight * pixel;
        weights += weight;
      }
    out[frame + y * width + x] = sum / weights;
  }
}

int main(int argc, char** argv) {
  harness::Run run(argc, argv, "--image");
  int width, height;
  const float* in = run.frames(width, height);
  float* out = harness::allocate<float>(run.calls);
  run.measure(out, [&](int threads) {
    const dim3 block(32, threads / 32);
    const dim3 grid((width + 31) / 32, (height + block.y - 1) / block.y, run.calls / (width * height));
    filter<<<grid, block>>>(in, out, width, height);
  });
}
