// What a deferred launch must keep of the original: its arguments, its errors and its place among other work.
#pragma once

#include "kernels.cuh"

#include <string>
#include <thread>

namespace late {
__global__ void scaled(const float* in, float* out, int count, float scale = 3);
}

#define LAUNCH(kernel, count, ...) kernel<<<blocksFor(count, 64), 64>>>(__VA_ARGS__, count)

template <class Real> void launchStrided(const Calls<Real>& calls) {
  ::strided<Real, Root<float>><<<2, 64>>>(calls.in.data, calls.out.data, calls.count);
}

inline void checkArguments(int count) {
  const Calls<> calls(count, 0.1);
  std::string order;
  using late::scaled;
  scaled<<<(order += 'g', blocksFor(count, 64)), 64>>>(calls.in.data, calls.out.data,
                                                       (order += 'a', count + 0.5));
  REQUIRE(order == "ga");
  calls.check(__LINE__, 3);
  LAUNCH(plain, count, calls.in.data, calls.out.data);
  launchStrided(calls);
  void (*const pointer)(const float*, float*, int) = plain;
  pointer<<<blocksFor(count, 64), 64>>>(calls.in.data, calls.out.data, count);
#ifndef __CUDA_ARCH__
  plain<<<blocksFor(count, 64), 64>>>(calls.in.data, calls.out.data, count);
#endif
  calls.check(__LINE__, 7);
}

namespace late {
__global__ void scaled(const float* in, float* out, int count, float scale) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] += scale * root(in[i]);
}
} // namespace late

/// A launch through a pointer is never rewritten, and so shows what the error must be.
inline void checkErrors(int count) {
  const Calls<> calls(count, 0.1);
  void (*const original)(const float*, float*, size_t, Root<float>) = strided<float>;
  const struct {
    dim3 grid, block;
    size_t sharedMemory;
  } bad[] = {{0, 64, 0},           {1, 0, 0},       {1, 2048, 0}, {dim3(1, 70000), 32, 0},
             {1, dim3(64, 32), 0}, {1, 32, 1 << 20}};
  for (const auto& shape : bad) {
    original<<<shape.grid, shape.block, shape.sharedMemory>>>(calls.in.data, calls.out.data, count, {});
    const cudaError_t expected = cudaGetLastError();
    strided<<<shape.grid, shape.block, shape.sharedMemory>>>(calls.in.data, calls.out.data, count);
    REQUIRE(expected != cudaSuccess && cudaGetLastError() == expected);
  }
  REQUIRE(cudaSetDevice(-1) == cudaErrorInvalidDevice);
  strided<<<2, 64>>>(calls.in.data, calls.out.data, count);
  REQUIRE(cudaGetLastError() == cudaErrorInvalidDevice);
  calls.check(__LINE__);
}

/// Each thread has a stream of its own, and all use one more.
inline void checkStreams(int count) {
  constexpr int kRounds = 3;
  cudaStream_t shared;
  CUDA(cudaStreamCreate(&shared));
  std::vector<std::thread> threads;
  for (int number = 0; number < 4; ++number)
    threads.emplace_back([=] {
      const Calls<> own(count + number, 0.1), other(count + 5 + number, 0.1);
      cudaStream_t stream;
      CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
      for (int round = 0; round < kRounds; ++round) {
        plain<<<blocksFor(own.count, 64), 64, 0, stream>>>(own.in.data, own.out.data, own.count);
        plain<<<blocksFor(other.count, 64), 64, 0, shared>>>(other.in.data, other.out.data, other.count);
      }
      CUDA(cudaStreamSynchronize(stream));
      CUDA(cudaStreamSynchronize(shared));
      CUDA(cudaStreamDestroy(stream));
      own.check(__LINE__, kRounds), other.check(__LINE__, kRounds);
    });
  for (std::thread& thread : threads) thread.join();
  CUDA(cudaStreamDestroy(shared));
}

/// Returns how many nodes the captured launch became.
inline size_t checkGraph(int count) {
  const Calls<> calls(count, 0.1), beside(count + 1, 0.1);
  cudaStream_t stream, other;
  CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  CUDA(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
  cudaGraph_t graph;
  CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  plain<<<blocksFor(count, 64), 64, 0, stream>>>(calls.in.data, calls.out.data, count);
  CUDA(cudaStreamEndCapture(stream, &graph));
  size_t nodes = 0;
  CUDA(cudaGraphGetNodes(graph, nullptr, &nodes));
  cudaGraphExec_t executable;
  CUDA(cudaGraphInstantiateWithFlags(&executable, graph, 0));
  CUDA(cudaGraphDestroy(graph));
  for (int round = 0; round < 2; ++round) {
    CUDA(cudaGraphLaunch(executable, other));
    plain<<<blocksFor(count + 1, 64), 64, 0, stream>>>(beside.in.data, beside.out.data, count + 1);
  }
  CUDA(cudaDeviceSynchronize());
  calls.check(__LINE__, 2), beside.check(__LINE__, 2);
  CUDA(cudaGraphExecDestroy(executable));
  CUDA(cudaStreamDestroy(stream));
  CUDA(cudaStreamDestroy(other));
  return nodes;
}

inline void checkEachDevice(int count, int rounds) {
  int devices = 0;
  CUDA(cudaGetDeviceCount(&devices));
  for (int round = 0; round < rounds; ++round)
    for (int device = 0; device < devices; ++device) {
      CUDA(cudaSetDevice(device));
      run(__LINE__, count, 0.1,
          [&](float* in, float* out) { plain<<<blocksFor(count, 64), 64>>>(in, out, count); });
      if (round > 0) CUDA(cudaDeviceReset());
    }
}

/// Launches whose calls are nearly all out of range, and then as many whose calls are in range. Either schedule must give the same bits.
template <class Launch> void checkCrowding(int count, Launch launch) {
  for (const double outside : {0.99, 0.01}) {
    std::vector<float> first;
    for (int round = 0; round < 40; ++round) {
      const Calls<> calls(count / 128 * 128, outside);
      launch(calls);
      if (round == 0) first = calls.out.values();
      REQUIRE(calls.out.values() == first);
    }
  }
}
