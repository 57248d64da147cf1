// Makes the same calls in the way that its argument names. Exits with 1 if the recorder disturbs it.
#include "ramp.cuh"

#ifdef WITH_THRUST // It is slow to compile.
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#endif

#include <cstdio>
#include <cstdlib>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

// These are in a file with no annotation.
void resetElsewhere();
void launchElsewhere(const void* kernel, int blocks, int threads, void** arguments);

constexpr int kBlock = 1024;
constexpr int kBlocks = (kThreads + kBlock - 1) / kBlock;

__device__ int wrongResults;

__global__ void wide(int step) { callRamp(blockIdx.x * blockDim.x + threadIdx.x, step, &wrongResults); }

__global__ void narrow(int step) {
  for (int thread = threadIdx.x; thread < kThreads; thread += blockDim.x)
    callRamp(thread, step, &wrongResults);
}

__global__ void trap() { __trap(); }

struct Functor {
  int step;
  __device__ void operator()(int thread) const { callRamp(thread, step, &wrongResults); }
};

void check(cudaError_t result) {
  if (result == cudaSuccess) return;
  std::fprintf(stderr, "%s\n", cudaGetErrorString(result));
  std::exit(1);
}

void verify() {
  int wrong = 0;
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
  check(cudaMemcpyFromSymbol(&wrong, wrongResults, sizeof wrong));
  if (wrong != 0) std::exit(1);
}

void launchSteps(int first, int end, cudaStream_t stream = nullptr) {
  for (int step = first; step < end; ++step) wide<<<kBlocks, kBlock, 0, stream>>>(step);
  check(cudaGetLastError());
}

void fromThreads() {
  int devices = 0;
  check(cudaGetDeviceCount(&devices));
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i)
    threads.emplace_back([=] {
      cudaStream_t stream;
      check(cudaSetDevice(i % devices));
      check(cudaStreamCreate(&stream));
      launchSteps(i * kSteps / 4, (i + 1) * kSteps / 4, stream);
      verify();
    });
  for (std::thread& thread : threads) thread.join();
}

void fromGraph() {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  size_t nodes = 0;
  check(cudaStreamCreate(&stream));
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  launchSteps(0, kSteps, stream);
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphGetNodes(graph, nullptr, &nodes));
  if (nodes != kSteps) std::exit(1);
  check(cudaGraphInstantiate(&executable, graph));
  check(cudaGraphLaunch(executable, stream));
}

/// CUDA works in the first child only if nothing has started it. The second inherits the exit handlers.
void fromChildren() {
  for (int half = 0; half < 2; ++half) {
    if (fork() == 0) {
      if (half == 0) launchSteps(0, kSteps / 2);
      std::exit(0);
    }
    int status = 0;
    if (wait(&status) < 0 || (half == 0 && status != 0)) std::exit(1);
    if (half == 0) launchSteps(kSteps / 2, kSteps);
  }
}

void acrossResets() {
  for (int half = 0; half < 2; ++half) {
    launchSteps(half * kSteps / 2, (half + 1) * kSteps / 2);
    verify();
    resetElsewhere();
  }
  std::exit(0);
}

void launchStep(const std::string& way, int step) {
  void* arguments[] = {&step};
  cudaLaunchConfig_t configuration{kBlocks, kBlock};
  if (way == "one-warp") narrow<<<1, 32>>>(step);
#ifdef WITH_THRUST
  else if (way == "thrust")
    thrust::for_each_n(thrust::device, thrust::counting_iterator<int>(0), kThreads, Functor{step});
#endif
  else if (way == "launch-kernel")
    check(cudaLaunchKernel(wide, kBlocks, kBlock, arguments, 0, 0));
  else if (way == "launch-kernel-ex")
    check(cudaLaunchKernelEx(&configuration, wide, step));
  else if (way == "unhooked")
    launchElsewhere(reinterpret_cast<const void*>(wide), kBlocks, kBlock, arguments);
  else
    launchSteps(step, step + 1);
}

int main(int, char** arguments) {
  const std::string way = arguments[1];
  if (way == "at-exit") return std::atexit([] { launchSteps(0, kSteps); });
  if (way == "threads")
    fromThreads();
  else if (way == "graph")
    fromGraph();
  else if (way == "fork")
    fromChildren();
  else if (way == "reset")
    acrossResets();
  else if (way != "none")
    for (int step = 0; step < kSteps; ++step) launchStep(way, step);

  if (way == "exit") std::exit(0);
  if (way == "abort") std::abort();
  if (way == "quick-exit") _exit(0);
  verify();
  if (way == "trap") trap<<<1, 1>>>();
}
