// Kernels that go wrong, each in one way.
#pragma once

#include "check.h"

#include <cassert>

using Fault = void (*)(int* tenInts, int one);

__global__ void pastGlobal(int* data, int) { data[threadIdx.x] = 1; }
__global__ void misaligned(int* data, int one) { *reinterpret_cast<int2*>(data + one) = {1, 2}; }
__global__ void touch(int* data, int) { *data = 1; }
__global__ void asserts(int*, int one) { assert(one == 2); }
__global__ void hangs(int* data, int) {
  while (*static_cast<volatile int*>(data) != 5) {
  }
}
__global__ void unknown(int*, int) { asm volatile("pmevent 1;"); }

__global__ void pastShared(int* data, int one) {
  __shared__ int values[32];
  values[threadIdx.x + one] = one;
  __syncthreads();
  *data = values[one];
}

__global__ void pastLocal(int* data, int one) {
  int values[4] = {};
  values[one * 1000] = one;
  *data = values[one];
}

__global__ void unwritten(int* data, int one) {
  __shared__ volatile float values[32];
  assert(values[one] == values[one] || __int_as_float(*data) == __int_as_float(*data));
}

__global__ void outsideMask(int* data, int one) { *data = __ballot_sync(one, one); }

__global__ void deadlocks(int* data, int one) {
  if (threadIdx.x < one) *data = __shfl_sync(~0U, one, 1);
  __syncthreads();
}

__global__ void halfWarp(int*, int one) {
  if (threadIdx.x < 16 * one)
    asm volatile("{.reg .b32 c<2>; mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {c0,c1}, {%0,%0}, {%0}, "
                 "{%0,%0};}" ::"r"(one));
}

enum class Memory { Live, Freed, OfAnotherDevice, OfTheHost };

/// The error must stick.
template <Fault kKernel, Memory kMemory = Memory::Live> void fault() {
  int *data, onStack;
  SUCCEEDS(cudaMalloc(&data, 10 * sizeof(int)));
  if (kMemory == Memory::Freed) SUCCEEDS(cudaFree(data));
  if (kMemory == Memory::OfAnotherDevice) SUCCEEDS(cudaSetDevice(1));
  kKernel<<<1, 32>>>(kMemory == Memory::OfTheHost ? &onStack : data, 1);
  const cudaError_t error = cudaDeviceSynchronize();
  CHECK(cudaGetLastError() == error && cudaMalloc(&data, 1) == error);
  std::printf("%s\n", cudaGetErrorName(error));
  SUCCEEDS(cudaDeviceReset());
}
