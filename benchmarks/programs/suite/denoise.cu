// Nearest-neighbour denoising, 7×7, over the frames of a grey video, which `--image FILE.pgm` fills.
#include "../../harness/cuda/run.h"

constexpr int kRadius = 3;
constexpr int kArea = (2 * kRadius + 1) * (2 * kRadius + 1);
constexpr float kNoise = 0.15f;
constexpr float kAlikeWeight = 0.1f;

// A pixel moves towards the weighted mean of its neighbours: far where most are like it, and little at a detail.
#pragma approx metric(l2)
__device__ float denoise(const float* __restrict__ image, int x, int y, int width, int height) {
  const float centre = image[y * width + x];
  float sum = 0, weights = 0;
  int alike = 0;
#pragma unroll
  for (int dy = -kRadius; dy <= kRadius; ++dy)
#pragma unroll
    for (int dx = -kRadius; dx <= kRadius; ++dx) {
      const float pixel = image[min(max(y + dy, 0), height - 1) * width + min(max(x + dx, 0), width - 1)];
      const float space = static_cast<float>(dx * dx + dy * dy) / kArea;
      const float weight = expf(-space - (pixel - centre) * (pixel - centre) * (1 / (kNoise * kNoise)));
      sum += weight * pixel;
      weights += weight;
      alike += weight > kAlikeWeight;
    }
  const float strength = 3 * alike > 2 * kArea ? 0.8f : 0.2f;
  return centre + strength * (sum / weights - centre);
}

__global__ void filter(const float* __restrict__ in, float* __restrict__ out, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const int frame = blockIdx.z * width * height;
  if (x < width && y < height) out[frame + y * width + x] = denoise(in + frame, x, y, width, height);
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
