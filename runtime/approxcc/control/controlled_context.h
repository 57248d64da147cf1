// Keeps a library's regions in one CUDA context up to date, and reads their counts.
#ifndef APPROXCC_CONTROL_CONTROLLED_CONTEXT_H
#define APPROXCC_CONTROL_CONTROLLED_CONTEXT_H

#include "device_state.h"
#include "launch_log.h"

// Not <thread> or <condition_variable>: in C++20 they declare the names of <unistd.h>, which a program may use.
#include <pthread.h>

#pragma GCC visibility push(hidden)
namespace approxcc {
namespace control {

/// Callers hold an InternalCallScope, and have made its device current.
class ControlledContext {
public:
  explicit ControlledContext(const registry::Context& context) : context(context), state(context.device) {}

  void add(const Unit& unit) {
    const registry::Lock lock(mutex);
    units.push_back(unit);
    version = 0;
  }

  /// The launch itself runs with no lock held, but no change starts until `leave`.
  void enter() {
    const registry::Lock lock(mutex);
    catchUpLocked();
    ++launching;
  }

  void leave(cudaStream_t stream) {
    const registry::Lock lock(mutex);
    log.noteLaunch(stream);
    if (--launching == 0) ::pthread_cond_broadcast(&noneLaunching);
  }

  void catchUp() {
    const registry::Lock lock(mutex);
    catchUpLocked();
  }

  bool counts(const Variant& variant) {
    const registry::Lock lock(mutex);
    return state.tallyOf(variant) != nullptr;
  }

  /// Waits for the launches in flight, with no lock, so that nothing else waits too.
  void addCalls(const Variant& variant, Statistics& statistics, bool withSamples) {
    const TallyLayout layout = layoutOf(statistics);
    std::vector<Word> words(withSamples ? layout.size() : layout.slot(0, 0));
    std::unique_lock<std::mutex> lock(mutex);
    const Word* tally = state.tallyOf(variant);
    if (tally == nullptr) return;
    EarlierLaunches earlier = context.isCurrent() ? log.soFar() : EarlierLaunches();
    lock.unlock();
    earlier.endWithin(kPatienceSeconds);
    cudaStream_t reader = nullptr;
    cudaError_t result = cudaStreamCreateWithFlags(&reader, cudaStreamNonBlocking);
    if (result == cudaSuccess)
      result =
          cudaMemcpyAsync(words.data(), tally, words.size() * sizeof(Word), cudaMemcpyDeviceToHost, reader);
    if (result == cudaSuccess) result = cudaStreamSynchronize(reader);
    if (reader != nullptr) cudaStreamDestroy(reader);
    if (result == cudaSuccess) return addTally(statistics, words);
    warn("the statistics lack GPU " + std::to_string(context.device) +
         "'s calls: " + cudaGetErrorString(result));
  }

  const registry::Context context;

private:
  /// Each new launch waits here too, so those that are being made run out.
  void catchUpLocked() {
    for (Word wanted = 0; (wanted = regionTable().currentVersion()) != version && overdue.haveEnded();) {
      if (launching != 0) {
        ::pthread_cond_wait(&noneLaunching, mutex.native_handle());
        continue;
      }
      if (!isIdleSoon()) return;
      update();
      version = wanted;
      return;
    }
  }

  /// A launch must see one setting from its start to its end. So a change is put off while earlier ones still run.
  bool isIdleSoon() {
    overdue = log.soFar();
    if (overdue.endWithin(patience)) {
      patience = kPatienceSeconds;
      return true;
    }
    warn("on GPU " + std::to_string(context.device) + ", launches are still running " +
         std::to_string(patience) +
         " s after a change. Later ones keep the old setting until those have ended.");
    // Or a program that always has this much work queued would never get its change.
    patience *= 2;
    return false;
  }

  void update() {
    const char* action = "start, so every region runs exactly";
    if (stream == nullptr &&
        !state.succeeds(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), action))
      return;
    state.update(units, stream);
    cudaStreamSynchronize(stream);
  }

  std::mutex mutex;
  pthread_cond_t noneLaunching = PTHREAD_COND_INITIALIZER;
  unsigned launching = 0;
  std::vector<Unit> units;
  Word version = 0;
  /// For changes.
  cudaStream_t stream = nullptr;
  LaunchLog log;
  /// Those that the last change could not wait for.
  EarlierLaunches overdue;
  int patience = kPatienceSeconds;
  DeviceState state;
};

/// Runs `work` on a thread of its own, so that the caller's current device and last error stay as they are.
template <class Work> void runAside(Work work) {
  const auto run = [](void* argument) -> void* {
    const InternalCallScope internalCalls;
    (*static_cast<Work*>(argument))();
    return nullptr;
  };
  pthread_t thread;
  const int failure = ::pthread_create(&thread, nullptr, run, &work);
  if (failure != 0)
    return warn(std::string("run-time control cannot start a thread: ") + std::strerror(failure));
  ::pthread_join(thread, nullptr);
}

} // namespace control
} // namespace approxcc
#pragma GCC visibility pop

#endif
