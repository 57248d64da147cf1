// Multiplies tiles that are laid out as PTX documents for mma.sync. Prints how many sums are wrong.
#include <approxcc/network.h>

#include <cstdio>

using namespace approxcc::device;

// Small whole numbers, so that every sum is exact in fp16, and no two rows or columns are alike.
__device__ float activation(int row, int k) {
  return static_cast<float>((row * 7 + k * k * 3 + row * k) % 17 - 8);
}
__device__ float weight(int unit, int k) {
  return static_cast<float>((unit * 5 + k * 11 + unit * unit * k) % 19 - 9);
}
__device__ float bias(int row, int unit) { return static_cast<float>(row * 16 + unit); }

__device__ float sum(int row, int unit) {
  float total = bias(row, unit);
  for (int k = 0; k < kTile; ++k) total += activation(row, k) * weight(unit, k);
  return total;
}

__device__ FloatTile tileOf(float (*at)(int, int)) {
  const int g = threadIdx.x / 4, k = threadIdx.x % 4 * 2;
  return {{at(g, k), at(g, k + 1)},
          {at(g + 8, k), at(g + 8, k + 1)},
          {at(g, k + 8), at(g, k + 9)},
          {at(g + 8, k + 8), at(g + 8, k + 9)}};
}

__device__ HalfTile halvesOf(FloatTile tile) {
  return {toHalves(tile.x), toHalves(tile.y), toHalves(tile.z), toHalves(tile.w)};
}

__device__ int countWrong(float2 expected, float2 single, unsigned halves) {
  return (single.x != expected.x) + (single.y != expected.y) + (halves != toHalves(expected));
}

__global__ void multiply(int* wrong) {
  const HalfTile a = halvesOf(tileOf(activation)), byRow = halvesOf(tileOf(weight));
  const HalfTile b{byRow.x, byRow.z, byRow.y, byRow.w};
  const FloatTile expected = tileOf(sum);
  FloatTile singles = tileOf(bias);
  HalfTile halves = halvesOf(singles);
  __syncwarp();
  multiplyAdd(singles, a, b);
  multiplyAdd(halves, a, b);
  atomicAdd(wrong, countWrong(expected.x, singles.x, halves.x) + countWrong(expected.y, singles.y, halves.y) +
                       countWrong(expected.z, singles.z, halves.z) +
                       countWrong(expected.w, singles.w, halves.w));
}

int main() {
  int *wrong, count = -1;
  if (cudaMalloc(&wrong, sizeof count) != cudaSuccess || cudaMemset(wrong, 0, sizeof count) != cudaSuccess)
    return 1;
  multiply<<<1, 32>>>(wrong);
  if (cudaGetLastError() != cudaSuccess) return 1;
  if (cudaMemcpy(&count, wrong, sizeof count, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;
  std::printf("%d\n", count);
}
