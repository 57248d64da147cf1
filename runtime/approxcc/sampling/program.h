// The program round a sampling kernel, as protocol/sampler.h describes it.
#ifndef APPROXCC_SAMPLING_PROGRAM_H
#define APPROXCC_SAMPLING_PROGRAM_H

#include "../protocol/sampler.h"
#include "kernel.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <unistd.h>
#include <vector>

namespace approxcc {
namespace sampling {

[[noreturn]] inline void stop(int status, const char* problem, const char* detail = "") {
  std::fprintf(stderr, "%s%s\n", problem, detail);
  _exit(status);
}

inline void check(cudaError_t error) {
  if (error != cudaSuccess) stop(1, "the GPU cannot run its sampler: ", cudaGetErrorString(error));
}

template <class Item> class DeviceArray {
public:
  explicit DeviceArray(size_t count) : count(count) {
    check(cudaMalloc(&items, count * sizeof(Item)));
    check(cudaMemset(items, 0, count * sizeof(Item)));
  }
  explicit DeviceArray(const std::vector<Item>& values) : DeviceArray(values.size()) {
    check(cudaMemcpy(items, values.data(), count * sizeof(Item), cudaMemcpyHostToDevice));
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(items); }

  std::vector<Item> read() const {
    std::vector<Item> values(count);
    check(cudaMemcpy(values.data(), items, count * sizeof(Item), cudaMemcpyDeviceToHost));
    return values;
  }

  Item* items = nullptr;
  size_t count;
};

using Kernel = void (*)(Job);

class Sampling {
public:
  Sampling(Kernel kernel, const Needs& needs, const std::vector<double>& inputs)
      : kernel(kernel), needs(needs), rows(inputs.size() / needs.inputs), inputs(inputs) {
    for (size_t row = 0; row < rows; ++row) {
      const double* values = &inputs[row * needs.inputs];
      shapes.insert({needs.sizeAlong(0, values), needs.sizeAlong(1, values), needs.sizeAlong(2, values)});
    }
  }

  /// Starts with many workers, and trades them for room while an index leads out of a worker's memory.
  std::vector<double> run() const {
    constexpr size_t kBytesOfArena = size_t{1} << 26;
    double unwritten = 0;
    memcpy(&unwritten, &recording::kUnwrittenBits, sizeof unwritten);
    for (size_t reach = size_t{1} << 13; reach <= 4 * kBytesOfArena; reach <<= 5) {
      Job job{needs, inputs.items};
      job.reach = std::min(reach, kBytesOfArena);
      for (const Shape& shape : shapes)
        job.threadsOfWorker = std::max(job.threadsOfWorker, shape[0] * shape[1] * shape[2]);
      const size_t affordable = std::max<size_t>(1, kBytesOfArena / job.bytesOfWorker());
      job.workers = needs.isSerial
                        ? 1
                        : static_cast<unsigned>(
                              std::min({affordable, std::max(rows, size_t{kSeedsAtOnce}), size_t{1} << 14}));
      const DeviceArray<char> memory(job.workers * job.bytesOfWorker());
      const DeviceArray<double> outputs(std::vector<double>(rows * needs.outputs, unwritten));
      job.memory = memory.items;
      job.outputs = outputs.items;
      if (!chooseSeed(job)) continue;
      const std::vector<int> scores = serveRows(job, rows);
      if (*std::min_element(scores.begin(), scores.end()) >= 0) return outputs.read();
    }
    stop(1, "its inputs cannot be given separate addresses; record its calls with --run");
  }

private:
  using Shape = std::array<unsigned, 3>;
  static constexpr unsigned kSeedsAtOnce = 32;

  bool chooseSeed(Job& job) const {
    Job search = job;
    search.isSearch = true;
    int best = -1;
    for (; search.seed < Placement::kSeeds && best < needs.conditions; search.seed += kSeedsAtOnce) {
      const std::vector<int> scores = serveRows(search, kSeedsAtOnce);
      const auto highest = std::max_element(scores.begin(), scores.end());
      if (*highest > best)
        best = *highest, job.seed = search.seed + static_cast<unsigned>(highest - scores.begin());
    }
    return best >= 0;
  }

  /// Returns the rows' scores.
  std::vector<int> serveRows(Job job, size_t count) const {
    constexpr unsigned kSecondsForRows = 120;
    const DeviceArray<int> scores(count);
    job.scores = scores.items;
    alarm(kSecondsForRows);
    const size_t step = needs.loadsPastStores ? job.workers : count;
    for (job.firstRow = 0; job.firstRow < count; job.firstRow += step) {
      job.endRow = std::min(count, job.firstRow + step);
      job.runsRegion = false;
      if (needs.loadsPastStores) launch(job);
      job.runsRegion = !job.isSearch;
      launch(job);
    }
    const cudaError_t error = cudaDeviceSynchronize();
    if (error != cudaSuccess)
      stop(host::kFailedCallStatus, "a call failed on the GPU: ", cudaGetErrorString(error));
    return scores.read();
  }

  void launch(const Job& job) const {
    constexpr unsigned kThreads = 64;
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, kernel));
    const size_t shared = needs.usesUnsizedShared ? (48 << 10) - attributes.sharedSizeBytes : 0;
    const auto busy = static_cast<unsigned>(std::min<size_t>(job.workers, job.endRow - job.firstRow));
    for (const Shape& shape : shapes) {
      if (needs.isOfBlock)
        kernel<<<busy, dim3(shape[0], shape[1], shape[2]), shared>>>(job);
      else
        kernel<<<(busy + kThreads - 1) / kThreads, kThreads, shared>>>(job);
      check(cudaGetLastError());
    }
  }

  Kernel kernel;
  Needs needs;
  size_t rows;
  DeviceArray<double> inputs;
  std::set<Shape> shapes;
};

inline std::vector<double> readRows(const char* path) {
  std::FILE* file = std::fopen(path, "rb");
  if (file == nullptr) stop(1, "cannot read ", path);
  std::vector<double> values;
  for (double value = 0; std::fread(&value, sizeof value, 1, file) == 1;) values.push_back(value);
  std::fclose(file);
  return values;
}

inline int run(int count, char** arguments, Kernel kernel, const Needs& needs) {
  int devices = 0;
  const cudaError_t error = cudaGetDeviceCount(&devices);
  if (error != cudaSuccess || devices == 0)
    stop(host::kNoGpuStatus, "there is no GPU: ", cudaGetErrorString(error));
  if (count != 3) return 0;
  std::signal(SIGALRM, [](int) { stop(host::kFailedCallStatus, "some calls did not end on the GPU"); });
  const std::vector<double> outputs = Sampling(kernel, needs, readRows(arguments[1])).run();
  std::FILE* file = std::fopen(arguments[2], "wb");
  if (file == nullptr ||
      std::fwrite(outputs.data(), sizeof(double), outputs.size(), file) != outputs.size() ||
      std::fclose(file) != 0)
    stop(1, "cannot write ", arguments[2]);
  return 0;
}

} // namespace sampling
} // namespace approxcc

#endif
