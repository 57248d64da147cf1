// The matrix products, as textbooks give them: a 32×32 tile in shared memory, and one output a thread.
#pragma once

constexpr int kTile = 32;

/// One product for each Winograd point z: [tiles × terms] times [terms × columns].
__global__ void multiplyPoints(const float* __restrict__ tiles, const float* __restrict__ filters,
                               float* __restrict__ products, int rows, int columns, int terms) {
  __shared__ float left[kTile][kTile], right[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y, z = blockIdx.z;
  const int m = blockIdx.y * kTile + y, n = blockIdx.x * kTile + x;
  float sum = 0;
  // The output transform makes this error about ten times as large.
#pragma approx metric(l2) name(winograd) error(0.05 %)                                                       \
    matmul(sum += tiles[(z * rows + m) * terms + k] * filters[(z * terms + k) * columns + n], z < gridDim.z, \
           m < rows, n < columns, k < terms)
  for (int first = 0; first < terms; first += kTile) {
    left[y][x] = m < rows && first + x < terms ? tiles[(z * rows + m) * terms + first + x] : 0;
    right[y][x] = n < columns && first + y < terms ? filters[(z * terms + first + y) * columns + n] : 0;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kTile; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  if (m < rows && n < columns) products[(z * rows + m) * columns + n] = sum;
}

/// A 1×1 convolution with its normalisation: a row is a pixel, and a column an output channel.
__global__ void convolvePointwise(const float* __restrict__ input, const float* __restrict__ filters,
                                  const float* __restrict__ scale, const float* __restrict__ shift,
                                  float* __restrict__ output, int rows, int columns, int terms, bool relu) {
  __shared__ float left[kTile][kTile], right[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int m = blockIdx.y * kTile + y, n = blockIdx.x * kTile + x;
  float sum = 0;
#pragma approx metric(l2) name(pointwise) error(0.1 %)                                                       \
    matmul(sum += input[m * terms + k] * filters[k * columns + n], m < rows, n < columns, k < terms)
  for (int first = 0; first < terms; first += kTile) {
    left[y][x] = m < rows && first + x < terms ? input[m * terms + first + x] : 0;
    right[y][x] = n < columns && first + y < terms ? filters[(first + y) * columns + n] : 0;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kTile; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  if (m < rows && n < columns) {
    const float value = sum * scale[n] + shift[n];
    output[m * columns + n] = relu && value < 0 ? 0 : value;
  }
}
