// What the threads of a warp, a block and a grid do together.
#pragma once

#include "check.h"

#include <cuda_bf16.h>
#include <mma.h>

#include <cassert>

__device__ int table[] = {1, 2, -3, 4};
__device__ int* intoTable = table + 2;
__constant__ float constant = 1.5f;

__noinline__ __device__ int fromNeighbour(int value) { return __shfl_xor_sync(~0U, value, 1); }

__global__ void acrossLanes(int one) {
  const int lane = threadIdx.x % 32;
  assert(*intoTable == -3 && constant == 1.5f);
  assert(__shfl_up_sync(~0U, lane, 3, 8) == (lane % 8 < 3 ? lane : lane - 3));
  assert(__shfl_down_sync(~0U, lane, 3, 16) == (lane % 16 > 12 ? lane : lane + 3));
  assert(__shfl_sync(~0U, lane, 5, 4) == lane / 4 * 4 + 1);
  assert(__ballot_sync(0xffU << lane / 8 * 8, lane % 2) == 0xaaU << lane / 8 * 8);
  assert(__match_any_sync(~0U, lane % 4) == 0x11111111U << lane % 4);
  assert(__reduce_min_sync(~0U, 5 - lane) == -26 && __reduce_add_sync(~0U, lane) == 496);
  // The two sides meet in one shuffle, from different calls.
  if (lane % 2 == one)
    assert(fromNeighbour(lane) == -(lane - 1));
  else
    assert(fromNeighbour(-lane) == lane + 1);
  assert(__syncthreads_count(lane < 3) == 6 && __syncthreads_or(threadIdx.x == 40) &&
         !__syncthreads_and(lane));
}

__global__ void reconverge(unsigned* masks) {
  unsigned steps = 0;
  for (unsigned n = threadIdx.x + 1; n != 1; ++steps) n = n % 2 ? 3 * n + 1 : n / 2;
  masks[threadIdx.x] = __activemask() + (steps > 1000);
}

__global__ void reverse(int* values) {
  extern __shared__ int4 vectors[];
  const unsigned shared = __cvta_generic_to_shared(vectors + threadIdx.x);
  asm volatile(
      "cp.async.cg.shared.global [%0], [%1], 16, 12; cp.async.commit_group; cp.async.wait_group 0;" ::"r"(
          shared),
      "l"(values + 4 * threadIdx.x)
      : "memory");
  __syncthreads();
  reinterpret_cast<int4*>(values)[threadIdx.x] = vectors[blockDim.x - 1 - threadIdx.x];
}

/// Every thread takes a lock, and then all blocks wait for each other.
__global__ void lockAndWait(int* lock, volatile int* count) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  *count += 1;
  __threadfence();
  atomicExch(lock, 0);
  __syncthreads();
  while (*count != int(gridDim.x * blockDim.x)) {
  }
}

void cooperation() {
  acrossLanes<<<1, 64>>>(1);
  unsigned* const masks = onDevice(std::vector<unsigned>(32));
  reconverge<<<1, 32>>>(masks);
  CHECK(onHost(masks, 32) == std::vector<unsigned>(32, ~0U));

  std::vector<int> values(400);
  for (int i = 0; i < 400; ++i) values[i] = i;
  int* const copy = onDevice(values);
  reverse<<<1, 100, 1600>>>(copy);
  values = onHost(copy, 400);
  for (int i = 0; i < 400; ++i) CHECK(values[i] == (i % 4 == 3 ? 0 : (99 - i / 4) * 4 + i % 4));

  int* const state = onDevice(std::vector<int>(2));
  lockAndWait<<<3, 40>>>(state, state + 1);
  CHECK(onHost(state, 2)[1] == 120);
}

namespace wmma = nvcuda::wmma;

// Small whole numbers, which every format holds exactly.
__device__ float left(int row, int k) { return (row * 7 + k * k * 3 + row * k) % 17 - 8; }
__device__ float right(int k, int column) { return (column * 5 + k * 11 + column * column * k) % 19 - 9; }
__device__ float product(int row, int column, int depth) {
  float sum = 0;
  for (int k = 0; k < depth; ++k) sum += left(row, k) * right(k, column);
  return sum;
}

template <int kM, int kN, int kK, class Stored, class Operand, class Sum> __global__ void withWmma() {
  __shared__ __align__(32) Stored a[kK][32], b[kK][32];
  __shared__ __align__(32) Sum c[kN][32];
  for (int k = 0; k < kK; ++k)
    a[k][threadIdx.x] = left(threadIdx.x, k), b[k][threadIdx.x] = right(k, threadIdx.x);
  for (int n = 0; n < kN; ++n) c[n][threadIdx.x] = float(n + 3 * threadIdx.x);
  __syncwarp();
  wmma::fragment<wmma::matrix_a, kM, kN, kK, Operand, wmma::col_major> first;
  wmma::fragment<wmma::matrix_b, kM, kN, kK, Operand, wmma::row_major> second;
  wmma::fragment<wmma::accumulator, kM, kN, kK, Sum> sums;
  wmma::load_matrix_sync(first, a[0], 32);
  wmma::load_matrix_sync(second, b[0], 32);
  wmma::load_matrix_sync(sums, c[0], 32, wmma::mem_col_major);
  wmma::mma_sync(sums, first, second, sums);
  wmma::store_matrix_sync(c[0], sums, 32, wmma::mem_col_major);
  __syncwarp();
  for (int n = 0; n < kN && threadIdx.x < kM; ++n)
    assert(float(c[n][threadIdx.x]) == product(threadIdx.x, n, kK) + n + 3 * threadIdx.x);
}

__global__ void withMma() {
  __shared__ __align__(16) __half a[16][16], b[16][8];
  const int lane = threadIdx.x, g = lane / 4, t = lane % 4;
  for (int i = lane; i < 256; i += 32) a[i / 16][i % 16] = left(i / 16, i % 16);
  for (int i = lane; i < 128; i += 32) b[i / 8][i % 8] = right(i / 8, i % 8);
  __syncwarp();
  float c[4] = {}, d[4] = {};
  asm volatile("{.reg .b32 a<4>, b<2>; ldmatrix.sync.aligned.m8n8.x4.b16 {a0, a1, a2, a3}, [%4];"
               "ldmatrix.sync.aligned.m8n8.x2.trans.b16 {b0, b1}, [%5];"
               "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {a0,a1,a2,a3}, {b0,b1}, "
               "{%0,%1,%2,%3};}"
               : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
               : "l"(&a[lane % 16][lane / 16 * 8]), "l"(b[lane % 16])
               : "memory");
  const auto tf32 = [](float value) { return __float_as_uint(value); };
  asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
               "{%0,%1,%2,%3};"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
               : "r"(tf32(left(g, t))), "r"(tf32(left(g + 8, t))), "r"(tf32(left(g, t + 4))),
                 "r"(tf32(left(g + 8, t + 4))), "r"(tf32(right(t, g))), "r"(tf32(right(t + 4, g))));
  for (int i = 0; i < 4; ++i)
    assert(c[i] == product(g + i / 2 * 8, 2 * t + i % 2, 16) &&
           d[i] == product(g + i / 2 * 8, 2 * t + i % 2, 8));
}

void tensors() {
  withWmma<16, 16, 16, __half, __half, __half><<<1, 32>>>();
  withWmma<32, 8, 16, __half, __half, float><<<1, 32>>>();
  withWmma<8, 32, 16, __nv_bfloat16, __nv_bfloat16, float><<<1, 32>>>();
  withWmma<16, 16, 8, float, wmma::precision::tf32, float><<<1, 32>>>();
  withMma<<<1, 32>>>();
}

__global__ void print() { printf("%d%% %5.2f %s %llx\n", -3, 0.5f, "text", 1ULL << 40); }

void printing() { print<<<1, 1>>>(); }
