// The three products that attention and its gradient are made of, each as textbooks give it: a 32×32 tile in
// shared memory, and one output a thread.
//
// z counts the heads of all sequences. A vector of head z at position t starts at (t * gridDim.z + z) * stride.
// A table over pairs of positions is [z][i][j], and only its part with j <= i is ever touched.
#pragma once

constexpr int kTile = 32;

/// pairs[i][j] = scale · a[i] · b[j]
__global__ void dotPairs(const float* __restrict__ a, int aStride, const float* __restrict__ b, int bStride,
                         float* __restrict__ pairs, int context, int width, float scale) {
  if (blockIdx.x > blockIdx.y) return;
  __shared__ float left[kTile][kTile], right[kTile][kTile + 1];
  const int x = threadIdx.x, y = threadIdx.y, z = blockIdx.z, heads = gridDim.z;
  const int i = blockIdx.y * kTile + y, j = blockIdx.x * kTile + x, loadedJ = blockIdx.x * kTile + y;
  float sum = 0;
#pragma approx metric(l2) name(dotPairs) error(0.5 %)                                                        \
    matmul(sum += a[(i * heads + z) * aStride + d] * b[(j * heads + z) * bStride + d], z < gridDim.z,        \
           i < context, j < context, j <= i, d < width)
  for (int first = 0; first < width; first += kTile) {
    const int d = first + x;
    left[y][x] = i < context && d < width ? a[(i * heads + z) * aStride + d] : 0;
    right[x][y] = loadedJ < context && d < width ? b[(loadedJ * heads + z) * bStride + d] : 0;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kTile; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  if (i < context && j <= i) pairs[(z * context + i) * context + j] = scale * sum;
}

/// out[i] = scale · Σ pairs[i][j] in[j], over j <= i
__global__ void mixEarlier(const float* __restrict__ pairs, const float* __restrict__ in, int inStride,
                           float* __restrict__ out, int outStride, int context, int width, float scale) {
  __shared__ float left[kTile][kTile], right[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y, z = blockIdx.z, heads = gridDim.z;
  const int top = blockIdx.y * kTile, i = top + y, d = blockIdx.x * kTile + x;
  float sum = 0;
#pragma approx metric(l2) name(mixEarlier) error(0.5 %)                                                      \
    matmul(sum += pairs[(z * context + i) * context + j] * in[(j * heads + z) * inStride + d],               \
           z < gridDim.z, i < context, d < width, j <= i)
  for (int first = 0; first <= top; first += kTile) {
    left[y][x] = i < context && first + x <= i ? pairs[(z * context + i) * context + first + x] : 0;
    right[y][x] = first + y < context && d < width ? in[((first + y) * heads + z) * inStride + d] : 0;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kTile; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  if (i < context && d < width) out[(i * heads + z) * outStride + d] = scale * sum;
}

/// out[j] = scale · Σ pairs[i][j] in[i], over i >= j
__global__ void mixLater(const float* __restrict__ pairs, const float* __restrict__ in, int inStride,
                         float* __restrict__ out, int outStride, int context, int width, float scale) {
  __shared__ float left[kTile][kTile + 4], right[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y, z = blockIdx.z, heads = gridDim.z;
  const int top = blockIdx.y * kTile, j = top + y, d = blockIdx.x * kTile + x;
  float sum = 0;
#pragma approx metric(l2) name(mixLater) error(0.5 %)                                                        \
    matmul(sum += pairs[(z * context + i) * context + j] * in[(i * heads + z) * inStride + d],               \
           z < gridDim.z, j < context, d < width, i < context, i >= j)
  for (int first = top; first < context; first += kTile) {
    const int i = first + y;
    left[x][y] = i < context && top + x <= i ? pairs[(z * context + i) * context + top + x] : 0;
    right[y][x] = i < context && d < width ? in[(i * heads + z) * inStride + d] : 0;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kTile; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  if (j < context && d < width) out[(j * heads + z) * outStride + d] = scale * sum;
}
