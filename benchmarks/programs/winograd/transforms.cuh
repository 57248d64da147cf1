// The transforms of Winograd's F(4×4, 3×3), at the points 0, ±1, ±2 and infinity.
// A tile of 6×6 inputs gives 4×4 outputs. Transformed data is [36 points][tile][channel].
#pragma once

#include "layer.h"

constexpr int kTileIn = 6, kTileOut = 4, kPoints = kTileIn * kTileIn;

__host__ __device__ inline int tilesAcross(int side) { return (side + kTileOut - 1) / kTileOut; }

/// G g Gᵀ for each pair of channels: [36 points][input channel][output channel].
inline std::vector<float> transformFilters(const std::vector<float>& filters) {
  const double g[kTileIn][3] = {{1 / 4., 0, 0},
                                {-1 / 6., -1 / 6., -1 / 6.},
                                {-1 / 6., 1 / 6., -1 / 6.},
                                {1 / 24., 1 / 12., 1 / 6.},
                                {1 / 24., -1 / 12., 1 / 6.},
                                {0, 0, 1}};
  const size_t pairs = filters.size() / 9;
  std::vector<float> transformed(kPoints * pairs);
  for (int point = 0; point < kPoints; ++point)
    for (size_t pair = 0; pair < pairs; ++pair) {
      double sum = 0;
      for (int row = 0; row < 3; ++row)
        for (int column = 0; column < 3; ++column)
          sum += g[point / kTileIn][row] * g[point % kTileIn][column] *
                 filters[(row * 3 + column) * pairs + pair];
      transformed[point * pairs + pair] = static_cast<float>(sum);
    }
  return transformed;
}

/// Multiplies a row or a column by Bᵀ.
__device__ inline void timesBt(const float* in, float* out, int stride) {
  const float d0 = in[0], d1 = in[stride], d2 = in[2 * stride];
  const float d3 = in[3 * stride], d4 = in[4 * stride], d5 = in[5 * stride];
  const float evenAtOne = d4 - 4 * d2, oddAtOne = d3 - 4 * d1;
  const float evenAtTwo = d4 - d2, oddAtTwo = 2 * (d3 - d1);
  out[0] = 4 * d0 - 5 * d2 + d4;
  out[stride] = evenAtOne + oddAtOne;
  out[2 * stride] = evenAtOne - oddAtOne;
  out[3 * stride] = evenAtTwo + oddAtTwo;
  out[4 * stride] = evenAtTwo - oddAtTwo;
  out[5 * stride] = 4 * d1 - 5 * d3 + d5;
}

/// Multiplies a row or a column by Aᵀ.
__device__ inline void timesAt(const float* in, float* out, int stride) {
  const float evenAtOne = in[stride] + in[2 * stride], oddAtOne = in[stride] - in[2 * stride];
  const float evenAtTwo = in[3 * stride] + in[4 * stride], oddAtTwo = in[3 * stride] - in[4 * stride];
  out[0] = in[0] + evenAtOne + evenAtTwo;
  out[stride] = oddAtOne + 2 * oddAtTwo;
  out[2 * stride] = evenAtOne + 4 * evenAtTwo;
  out[3 * stride] = oddAtOne + 8 * oddAtTwo + in[5 * stride];
}

/// Bᵀ d B
#pragma approx metric(l2) error(0.05 %)
__device__ inline void toPoints(const float* __restrict__ tile, float* __restrict__ points) {
  float halfway[kPoints];
#pragma unroll
  for (int column = 0; column < kTileIn; ++column) timesBt(tile + column, halfway + column, kTileIn);
#pragma unroll
  for (int row = 0; row < kTileIn; ++row) timesBt(halfway + row * kTileIn, points + row * kTileIn, 1);
}

/// Aᵀ m A
#pragma approx metric(l2) error(0.05 %)
__device__ inline void fromPoints(const float* __restrict__ points, float* __restrict__ tile) {
  float halfway[kTileOut * kTileIn];
#pragma unroll
  for (int column = 0; column < kTileIn; ++column) timesAt(points + column, halfway + column, kTileIn);
#pragma unroll
  for (int row = 0; row < kTileOut; ++row) timesAt(halfway + row * kTileIn, tile + row * kTileOut, 1);
}

/// Both kernels have a block for each tile and group of channels, and a thread for each channel.
struct TilePlace {
  __device__ explicit TilePlace(int side) {
    const int across = tilesAcross(side);
    image = blockIdx.x / (across * across);
    top = blockIdx.x / across % across * kTileOut;
    left = blockIdx.x % across * kTileOut;
    channel = blockIdx.y * blockDim.x + threadIdx.x;
  }
  int image, top, left, channel;
};

__global__ void transformInput(const float* __restrict__ images, float* __restrict__ transformed, int side,
                               int channels) {
  const TilePlace at(side);
  if (at.channel >= channels) return;
  float tile[kPoints], points[kPoints];
#pragma unroll
  for (int i = 0; i < kPoints; ++i) {
    const int y = at.top + i / kTileIn - 1, x = at.left + i % kTileIn - 1;
    const bool isInside = y >= 0 && y < side && x >= 0 && x < side;
    tile[i] = isInside ? images[((at.image * side + y) * side + x) * channels + at.channel] : 0;
  }
  toPoints(tile, points);
#pragma unroll
  for (int i = 0; i < kPoints; ++i)
    transformed[(i * gridDim.x + blockIdx.x) * channels + at.channel] = points[i];
}

__global__ void transformOutput(const float* __restrict__ products, const float* __restrict__ scale,
                                const float* __restrict__ shift, float* __restrict__ images, int side,
                                int channels, bool relu) {
  const TilePlace at(side);
  if (at.channel >= channels) return;
  float points[kPoints], tile[kTileOut * kTileOut];
#pragma unroll
  for (int i = 0; i < kPoints; ++i)
    points[i] = products[(i * gridDim.x + blockIdx.x) * channels + at.channel];
  fromPoints(points, tile);
#pragma unroll
  for (int i = 0; i < kTileOut * kTileOut; ++i) {
    const int y = at.top + i / kTileOut, x = at.left + i % kTileOut;
    const float value = tile[i] * scale[at.channel] + shift[at.channel];
    if (y < side && x < side)
      images[((at.image * side + y) * side + x) * channels + at.channel] = relu && value < 0 ? 0 : value;
  }
}
