// The clock of the tuner's trials, for nvcc's host pass: two events round each launch that launch_hooks.h sees.
// docs/tuning.md says what that counts.
#ifndef APPROXCC_TIMING_H
#define APPROXCC_TIMING_H

#include "launch_hooks.h"
#include "record/device_access.h"
#include "timing/timeline.h"

#include <map>
#include <mutex>

namespace approxcc {
namespace timing {

/// Not from <unistd.h>, whose names the user's code may have taken.
int processId() __asm__("getpid");

} // namespace timing
} // namespace approxcc

#pragma GCC visibility push(hidden)
namespace approxcc {
namespace timing {

class Stopwatch final : public launches::Observer {
public:
  /// Runs before main, and makes no CUDA call. `report` names the trial and the file's regions.
  static bool add(const char* report) {
    if (std::getenv(recording::kFolderVariable) == nullptr) return false;
    recording::writeText(recording::kTrialPrefix, report);
    static const bool isObserving = launches::observe(instance());
    return isObserving;
  }

  void prepare(const void* kernel) override {
    const std::lock_guard<std::mutex> lock(mutex);
    const InternalCallScope internalCalls;
    Timeline* timeline = currentTimeline();
    if (timeline == nullptr || timeline->isLoaded(kernel)) return;
    // Several launches may be timed as one.
    const cudaStream_t interrupted = lap().stream;
    stop();
    timeline->load(kernel);
    if (interrupted != nullptr) start(interrupted);
  }

  void before(cudaStream_t stream) override {
    const std::lock_guard<std::mutex> lock(mutex);
    const InternalCallScope internalCalls;
    start(stream);
  }

  void after(cudaStream_t) override {
    const std::lock_guard<std::mutex> lock(mutex);
    const InternalCallScope internalCalls;
    stop();
  }

private:
  /// The launch that a thread is making. It has no stream if there is none, or if it is not timed.
  struct Lap {
    Timeline* timeline;
    cudaStream_t stream;
    cudaEvent_t start;
    cudaEvent_t stop;
  };

  static Lap& lap() {
    static thread_local Lap current{};
    return current;
  }

  /// Never destroyed: static destructors may still launch kernels.
  static Stopwatch& instance() {
    static Stopwatch* const stopwatch = new Stopwatch;
    return *stopwatch;
  }

  static bool isMode(const char* mode) {
    const char* value = std::getenv(kModeVariable);
    return value != nullptr && std::string(value) == mode;
  }

  /// Null if nothing is to be timed.
  Timeline* currentTimeline() {
    if (isOver) return nullptr;
    recording::Word context = 0;
    // This makes the context that the launch was about to make.
    if (!identifyContext(context)) {
      const cudaError_t result = cudaFree(nullptr);
      if (!identifyContext(context)) {
        recording::writeText(recording::kProblemPrefix, cudaGetErrorString(result));
        isOver = true;
        return nullptr;
      }
    }
    if (timelines.count(context) == 0) cudaGetDevice(&timelines[context].device);
    if (owner == 0) begin(timelines[context].device);
    return isIdle ? nullptr : &timelines[context];
  }

  void begin(int device) {
    owner = processId();
    file = recording::createFile(kTimePrefix);
    cudaDeviceProp properties;
    if (cudaGetDeviceProperties(&properties, device) == cudaSuccess) gpu = properties.name;
    // Registered after the runtime's own handler, so it runs first.
    std::atexit([] { instance().save(); });
  }

  void start(cudaStream_t stream) {
    Timeline* timeline = currentTimeline();
    if (timeline == nullptr) return;
    // Events would become nodes of the program's graph.
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    if (cudaStreamIsCapturing(stream, &capture) != cudaSuccess) return;
    if (capture != cudaStreamCaptureStatusNone) {
      ++totals.captured;
      return;
    }
    const Lap next{timeline, stream, timeline->takeEvent(), timeline->takeEvent()};
    if (next.start != nullptr && next.stop != nullptr && cudaEventRecord(next.start, stream) == cudaSuccess)
      lap() = next;
  }

  void stop() {
    const Lap over = lap();
    lap() = Lap{};
    if (over.stream == nullptr || cudaEventRecord(over.stop, over.stream) != cudaSuccess) return;
    over.timeline->add(over.start, over.stop);
    if (waits) over.timeline->waitForAll();
  }

  void save() {
    // A forked child inherits the exit handler, but not the GPU.
    if (owner != processId() || file == nullptr) return;
    const std::lock_guard<std::mutex> lock(mutex);
    const InternalCallScope internalCalls;
    isOver = true;
    for (auto& entry : timelines) {
      // The events of a context that is gone must not be touched.
      Timeline& timeline = entry.second;
      recording::Word context = 0;
      if (isDeviceInUse(timeline.device) && cudaSetDevice(timeline.device) == cudaSuccess &&
          identifyContext(context) && context == entry.first)
        timeline.waitForAll();
      timeline.addTo(totals);
    }
    std::fprintf(file, "%llu %llu %llu %llu\n%s\n", totals.nanoseconds, totals.timed, totals.captured,
                 totals.lost, gpu.c_str());
    std::fclose(file);
  }

  const bool waits = isMode(kAtOnce);
  const bool isIdle = isMode(kNever);
  std::mutex mutex;
  /// By context.
  std::map<recording::Word, Timeline> timelines;
  Totals totals;
  std::string gpu;
  std::FILE* file = nullptr;
  /// The process that made the first launch, or 0.
  int owner = 0;
  bool isOver = false;
};

} // namespace timing
} // namespace approxcc
#pragma GCC visibility pop

#endif
