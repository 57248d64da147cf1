#include "api/state.h"

#include "support/settings.h"

#include <mutex>
#include <unistd.h>
#include <utility>

namespace simulator {
namespace {

/// CUDA does not survive a fork.
bool isForked(bool startsCuda) {
  static pid_t owner = 0;
  static std::once_flag once;
  if (startsCuda) std::call_once(once, [] { owner = getpid(); });
  return owner != 0 && owner != getpid();
}

} // namespace

HostThread& thisThread() {
  thread_local HostThread thread;
  return thread;
}

Device& deviceNumbered(int number) {
  require(number >= 0 && number < settings().devices, cudaErrorInvalidDevice, "no such device");
  return lasting<std::map<int, Device>>().try_emplace(number, Device{number}).first->second;
}

Word nextIdentity() {
  static Word last = 0;
  return ++last;
}

void makeContext() {
  if (currentDevice().context == 0) currentDevice().context = nextIdentity();
  thisThread().hasContext = true;
}

void exclusively(Action action) {
  if (isForked(false)) return;
  const std::scoped_lock lock(lasting<std::recursive_mutex>());
  action();
}

cudaError_t enter(Action body, const char* name) {
  if (settings().tracesCalls) report(std::string("call ") + name);
  try {
    require(settings().devices > 0, cudaErrorNoDevice, "there is no device");
    require(!isForked(true), cudaErrorInitializationError, "CUDA was started before a fork");
    require(!thisThread().isInCallback, cudaErrorNotPermitted, "a CUDA call from a callback");
    require(settings().failingFunctions.find(std::string(",") + name + ",") == std::string::npos,
            cudaErrorMemoryAllocation, "SIMULATOR_FAIL names this function");
    exclusively(body);
    return cudaSuccess;
  } catch (const Failure& failure) {
    if (settings().traces || failure.code == cudaErrorNotSupported)
      report(std::string(name) + ": " + cudaGetErrorName(failure.code) + ": " + failure.what());
    return thisThread().lastError = failure.code;
  }
}

cudaError_t enterContext(Action body, const char* name) {
  return enter(
      [&] {
        makeContext();
        require(currentDevice().fault == cudaSuccess, currentDevice().fault, "after a fault on the device");
        body();
      },
      name);
}

void callBack(Action action) {
  const bool wasInCallback = std::exchange(thisThread().isInCallback, true);
  action();
  thisThread().isInCallback = wasInCallback;
}

} // namespace simulator
