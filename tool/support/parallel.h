#pragma once

#include <llvm/Support/Threading.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <future>
#include <vector>

namespace approxcc {

inline std::size_t coreCount() { return llvm::hardware_concurrency().compute_thread_count(); }

/// Calls `work` with each index below `count`, on as many threads as there are cores, and passes on what it throws.
inline void inParallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers;
  while (workers.size() < std::min(count, coreCount()))
    workers.push_back(std::async(std::launch::async, [&] {
      for (std::size_t index = next++; index < count; index = next++) work(index);
    }));
  for (std::future<void>& worker : workers) worker.get();
}

/// What `work` gives for each item, each on a thread of its own. It is for work that waits on a process.
auto mapAtOnce(const auto& items, const auto& work) {
  using Result = decltype(work(*std::begin(items)));
  std::vector<std::future<Result>> runs;
  for (const auto& item : items)
    runs.emplace_back() = std::async(std::launch::async, [&] { return work(item); });
  std::vector<Result> results;
  for (std::future<Result>& run : runs) results.emplace_back() = run.get();
  return results;
}

} // namespace approxcc
