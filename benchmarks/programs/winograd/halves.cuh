// A 3×3 layer that keeps its points in fp16, which halves the traffic between its kernels. -DHALVES selects it.
#pragma once

#include "convolution.cuh"

#include <cuda_fp16.h>

/// In both transforms a thread has two channels, so `pairs` is half their number.
__global__ void transformInputToHalves(const float2* __restrict__ images, __half2* __restrict__ transformed,
                                       int side, int pairs) {
  const TilePlace at(side);
  if (at.channel >= pairs) return;
  float tiles[2][kPoints], points[2][kPoints];
#pragma unroll
  for (int i = 0; i < kPoints; ++i) {
    const int y = at.top + i / kTileIn - 1, x = at.left + i % kTileIn - 1;
    const bool isInside = y >= 0 && y < side && x >= 0 && x < side;
    const float2 pair = isInside ? images[((at.image * side + y) * side + x) * pairs + at.channel] : float2{};
    tiles[0][i] = pair.x, tiles[1][i] = pair.y;
  }
  toPoints(tiles[0], points[0]), toPoints(tiles[1], points[1]);
#pragma unroll
  for (int i = 0; i < kPoints; ++i)
    transformed[(i * gridDim.x + blockIdx.x) * pairs + at.channel] =
        __floats2half2_rn(points[0][i], points[1][i]);
}

__global__ void multiplyHalves(const __half* __restrict__ tiles, const __half* __restrict__ filters,
                               __half* __restrict__ products, int rows, int columns, int terms) {
  __shared__ float left[kTile][kTile], right[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y, z = blockIdx.z;
  const int m = blockIdx.y * kTile + y, n = blockIdx.x * kTile + x;
  float sum = 0;
#pragma approx metric(l2) name(halves) error(0.05 %)                                                         \
    matmul(sum += tiles[(z * rows + m) * terms + k] * filters[(z * terms + k) * columns + n], z < gridDim.z, \
           m < rows, n < columns, k < terms)
  for (int first = 0; first < terms; first += kTile) {
    left[y][x] = m < rows && first + x < terms ? __half2float(tiles[(z * rows + m) * terms + first + x]) : 0;
    right[y][x] =
        n < columns && first + y < terms ? __half2float(filters[(z * terms + first + y) * columns + n]) : 0;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kTile; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  if (m < rows && n < columns) products[(z * rows + m) * columns + n] = __float2half(sum);
}

__global__ void transformOutputFromHalves(const __half2* __restrict__ products,
                                          const float2* __restrict__ scale, const float2* __restrict__ shift,
                                          float2* __restrict__ images, int side, int pairs, bool relu) {
  const TilePlace at(side);
  if (at.channel >= pairs) return;
  float points[2][kPoints], tiles[2][kTileOut * kTileOut];
#pragma unroll
  for (int i = 0; i < kPoints; ++i) {
    const float2 pair = __half22float2(products[(i * gridDim.x + blockIdx.x) * pairs + at.channel]);
    points[0][i] = pair.x, points[1][i] = pair.y;
  }
  fromPoints(points[0], tiles[0]), fromPoints(points[1], tiles[1]);
  const float2 factor = scale[at.channel], offset = shift[at.channel];
  const float least = relu ? 0 : -INFINITY;
#pragma unroll
  for (int i = 0; i < kTileOut * kTileOut; ++i) {
    const int y = at.top + i / kTileOut, x = at.left + i % kTileOut;
    const float2 value = {tiles[0][i] * factor.x + offset.x, tiles[1][i] * factor.y + offset.y};
    if (y < side && x < side)
      images[((at.image * side + y) * side + x) * pairs + at.channel] = {value.x < least ? least : value.x,
                                                                         value.y < least ? least : value.y};
  }
}

/// Has the members of `Convolution`, which still serves for cuBLAS, on points in fp32.
class HalfConvolution : public Convolution {
public:
  HalfConvolution(const Layer& layer, cudaStream_t stream) : Convolution(layer, stream) {
    if (!isWinograd() || shape.inChannels % 2 != 0 || shape.outChannels % 2 != 0)
      harness::Options::refuse("points in fp16 need a 3x3 layer with even numbers of channels");
    const std::vector<float> points = transformFilters(layer.hostFilters);
    filterHalves = harness::upload(std::vector<__half>(points.begin(), points.end()));
  }

  using Convolution::multiply;
  using Convolution::run;

  void run() const {
    const int in = shape.inChannels / 2, out = shape.outChannels / 2;
    transformInputToHalves<<<dim3(tiles, harness::blocksFor(in, kPairs)), kPairs, 0, stream>>>(
        reinterpret_cast<const float2*>(layer.input), reinterpret_cast<__half2*>(inputPoints), shape.side,
        in);
    multiply();
    transformOutputFromHalves<<<dim3(tiles, harness::blocksFor(out, kPairs)), kPairs, 0, stream>>>(
        reinterpret_cast<const __half2*>(products), reinterpret_cast<const float2*>(layer.scale),
        reinterpret_cast<const float2*>(layer.shift), reinterpret_cast<float2*>(layer.output), shape.side,
        out, shape.relu);
  }

  void multiply() const {
    const dim3 grid(harness::blocksFor(shape.outChannels, kTile), harness::blocksFor(tiles, kTile), kPoints);
    multiplyHalves<<<grid, dim3(kTile, kTile), 0, stream>>>(reinterpret_cast<const __half*>(inputPoints),
                                                            filterHalves, reinterpret_cast<__half*>(products),
                                                            tiles, shape.outChannels, shape.inChannels);
  }

private:
  static constexpr int kPairs = 64;

  const __half* filterHalves;
};
