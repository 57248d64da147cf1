// Launches kernels in the way that its argument names, and prints the milliseconds that its own events saw.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>

#pragma approx metric(l2) range(x, 0, 1)
__device__ float ripple(float x) {
  for (int step = 0; step < STEPS; ++step) x = 0.5f + 0.4f * __sinf(x);
  return x;
}

__device__ float values[32];
__global__ void work() { values[threadIdx.x] = ripple(values[threadIdx.x]); }
__global__ void nothing() {}

void launchOnNewStream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  for (int i = 0; i < 2; ++i) work<<<1, 32, 0, stream>>>();
}

void replayGraph() {
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  for (int i = 0; i < 2; ++i) work<<<1, 32, 0, stream>>>();
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&replay, graph, 0);
  for (int i = 0; i < 3; ++i) cudaGraphLaunch(replay, stream);
}

int main(int, char** arguments) {
  const std::string way = arguments[1];
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);

  if (way == "threads") {
    std::vector<std::thread> threads;
    for (int i = 0; i < 4; ++i) threads.emplace_back(launchOnNewStream);
    for (std::thread& thread : threads) thread.join();
  } else if (way == "graph") {
    replayGraph();
  } else if (way == "many") {
    for (int i = 0; i < 1000; ++i) nothing<<<1, 1>>>();
  } else {
    work<<<1, 32>>>();
    cudaLaunchKernel(work, 1, 32, nullptr);
  }
  if (way == "mistake") {
    work<<<1, 4096>>>();
    if (cudaGetLastError() == cudaSuccess) return 2;
  }

  float milliseconds = 0;
  // A per-thread default stream waits for no other.
  cudaDeviceSynchronize();
  cudaEventRecord(stop);
  cudaDeviceSynchronize();
  cudaEventElapsedTime(&milliseconds, start, stop);
  std::printf("%.6f\n", milliseconds);
  std::fflush(stdout);
  if (cudaGetLastError() != cudaSuccess) return 1;
  if (way == "reset") cudaDeviceReset();
  if (way == "abrupt") _exit(0);
}
