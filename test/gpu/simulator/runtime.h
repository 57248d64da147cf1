// Streams, graphs and devices.
#pragma once

#include "check.h"

__global__ void append(int* number, int digit) { *number = *number * 10 + digit; }

__global__ void __launch_bounds__(128) spin(int* result, int steps) {
  for (int i = 0; i < steps; ++i) atomicAdd(result, 1);
}

cudaStream_t newStream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream;
  SUCCEEDS(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

cudaEvent_t mark(cudaStream_t stream) {
  cudaEvent_t event;
  SUCCEEDS(cudaEventCreate(&event));
  SUCCEEDS(cudaEventRecord(event, stream));
  return event;
}

void streams() {
  int* const number = onDevice(std::vector<int>{0, 0});
  const cudaStream_t first = newStream(), second = newStream(cudaStreamDefault);
  append<<<1, 1, 0, first>>>(number, 1);
  SUCCEEDS(cudaStreamWaitEvent(second, mark(first)));
  append<<<1, 1, 0, second>>>(number, 2);
  append<<<1, 1, 0, cudaStreamLegacy>>>(number, 3);
  append<<<1, 1, 0, second>>>(number, 4);
  SUCCEEDS(cudaStreamSynchronize(second));
  CHECK(onHost(number, 1)[0] == 1234);

  const cudaEvent_t start = mark(first);
  spin<<<1, 32, 0, first>>>(number + 1, 1000);
  const cudaEvent_t middle = mark(first);
  spin<<<1, 32, 0, first>>>(number + 1, 10000);
  const cudaEvent_t end = mark(first);
  while (cudaEventQuery(end) == cudaErrorNotReady) {
  }
  float brief = 0, longer = 0;
  SUCCEEDS(cudaEventElapsedTime(&brief, start, middle));
  SUCCEEDS(cudaEventElapsedTime(&longer, middle, end));
  CHECK(brief > 0 && longer > 0);
  std::printf("%g %g\n", brief, longer);
}

void graphs() {
  int *const number = onDevice(std::vector<int>{0}), *scratch;
  const cudaStream_t origin = newStream(cudaStreamDefault), forked = newStream();
  cudaGraph_t graph;
  cudaGraphExec_t instance;
  SUCCEEDS(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
  SUCCEEDS(cudaMallocAsync(&scratch, sizeof(int), origin));
  SUCCEEDS(cudaMemcpyAsync(scratch, number, sizeof(int), cudaMemcpyDefault, origin));
  SUCCEEDS(cudaStreamWaitEvent(forked, mark(origin)));
  append<<<1, 1, 0, forked>>>(scratch, 1);
  SUCCEEDS(cudaStreamWaitEvent(origin, mark(forked)));
  append<<<1, 1, 0, origin>>>(scratch, 2);
  SUCCEEDS(cudaMemcpyAsync(number, scratch, sizeof(int), cudaMemcpyDefault, origin));
  SUCCEEDS(cudaFreeAsync(scratch, origin));
  SUCCEEDS(cudaStreamEndCapture(origin, &graph));
  SUCCEEDS(cudaGraphInstantiate(&instance, graph));
  SUCCEEDS(cudaGraphDestroy(graph));
  for (int i = 0; i < 2; ++i) SUCCEEDS(cudaGraphLaunch(instance, origin));
  SUCCEEDS(cudaDeviceSynchronize());
  CHECK(onHost(number, 1)[0] == 1212);

  SUCCEEDS(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
  CHECK(cudaMalloc(&scratch, 4) == cudaErrorStreamCaptureUnsupported);
  CHECK(cudaStreamEndCapture(origin, &graph) == cudaErrorStreamCaptureInvalidated);
  SUCCEEDS(cudaStreamBeginCapture(origin, cudaStreamCaptureModeRelaxed));
  SUCCEEDS(cudaMalloc(&scratch, 4));
  CHECK(cudaMemsetAsync(scratch, 0, 4, cudaStreamLegacy) == cudaErrorStreamCaptureImplicit);
  CHECK(cudaStreamEndCapture(origin, &graph) == cudaErrorStreamCaptureInvalidated);
  SUCCEEDS(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
  SUCCEEDS(cudaStreamWaitEvent(forked, mark(origin)));
  append<<<1, 1, 0, forked>>>(number, 1);
  CHECK(cudaStreamEndCapture(origin, &graph) == cudaErrorStreamCaptureUnjoined);
  cudaGetLastError();
}

void shapes() {
  const auto isRefused = [](dim3 grid, dim3 block, size_t shared) {
    spin<<<grid, block, shared>>>(nullptr, 0);
    return cudaGetLastError() != cudaSuccess;
  };
  CHECK(isRefused(0, 1, 0) && isRefused({1, 65536}, 1, 0) && isRefused(1, {1, 1, 65}, 0) &&
        isRefused(1, 129, 0));
  CHECK(isRefused(1, 1, 49153) && !isRefused(1, 128, 49152));
  SUCCEEDS(cudaFuncSetAttribute(spin, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000));
  CHECK(!isRefused(1, 1, 49153));
}

__device__ int perDevice = 7;

int appendOn(int device, int digit) {
  int* address;
  SUCCEEDS(cudaSetDevice(device));
  SUCCEEDS(cudaGetSymbolAddress(reinterpret_cast<void**>(&address), perDevice));
  append<<<1, 1>>>(address, digit);
  return onHost(address, 1)[0];
}

void devices() {
  CHECK(appendOn(0, 1) == 71 && appendOn(1, 2) == 72);
  SUCCEEDS(cudaDeviceReset());
  CHECK(appendOn(0, 3) == 713 && appendOn(1, 4) == 74);
}

void allocates() { onDevice(std::vector<char>(2 << 20)); }

__global__ void enlist(int* count, int* order) { order[atomicAdd(count, 1)] = blockIdx.x; }

/// Prints what a copy that lacks a dependency sees, and the order in which blocks run.
void races() {
  int* const numbers = onDevice(std::vector<int>(10));
  append<<<1, 1, 0, newStream()>>>(numbers, 1);
  enlist<<<8, 1>>>(numbers + 1, numbers + 2);
  for (const int number : onHost(numbers, 10)) std::printf("%d ", number);
}
