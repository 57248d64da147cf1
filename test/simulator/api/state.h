// What the runtime keeps between calls, and how a call enters it.
#pragma once

#include "ptx/syntax.h"
#include "support/failure.h"

#include <cuda_runtime_api.h>

#include <functional>
#include <memory>

namespace simulator {

/// A context lasts from a device's first use to its reset.
struct Device {
  int number = 0;
  Word context = 0; ///< 0 while there is none.
  cudaError_t fault = cudaSuccess;
  double milliseconds = 0;
};

struct HostThread {
  int device = 0;
  bool hasContext = false;
  bool isInCallback = false;
  bool defaultsToOwnStream = false; ///< Inside one of the per-thread variants of a function.
  cudaError_t lastError = cudaSuccess;
  cudaStreamCaptureMode captureMode = cudaStreamCaptureModeGlobal;
};

HostThread& thisThread();
Device& deviceNumbered(int number);
inline Device& currentDevice() { return deviceNumbered(thisThread().device); }
void makeContext();
Word nextIdentity();

/// Never destroyed, since programs call CUDA while they exit.
template <class Part> Part& lasting() {
  static auto* const instance = new Part;
  return *instance;
}

/// A reference to a lambda. Unlike std::function it costs next to nothing to compile.
class Action {
public:
  template <class Lambda>
  Action(const Lambda& lambda)
      : object(&lambda), invoke([](const void* self) { (*static_cast<const Lambda*>(self))(); }) {}
  void operator()() const { invoke(object); }

private:
  const void* object;
  void (*invoke)(const void*);
};

/// Under the one lock that guards everything.
void exclusively(Action action);
/// Runs the body of an API function, whose Failure becomes the result and the thread's last error.
cudaError_t enter(Action body, const char* name = __builtin_FUNCTION());
/// The same, for a function that needs a sound context on the current device.
cudaError_t enterContext(Action body, const char* name = __builtin_FUNCTION());
/// Runs the program's own code, which must not call CUDA.
void callBack(Action action);

inline void requireValue(bool holds, std::string_view message) {
  require(holds, cudaErrorInvalidValue, message);
}

template <class Value> Value& given(Value* pointer) {
  requireValue(pointer != nullptr, "a null pointer");
  return *pointer;
}

inline Word addressOf(const void* pointer) { return reinterpret_cast<Word>(pointer); }
inline void* pointerTo(Word address) { return reinterpret_cast<void*>(address); }

/// The live objects of one kind, so that a stale handle is an error.
template <class Object> struct Handles {
  static Object* add(Object object) {
    auto owner = std::make_shared<Object>(std::move(object));
    return all().emplace(owner.get(), owner).first->first;
  }
  static Object& at(Object* handle) {
    require(all().contains(handle), cudaErrorInvalidResourceHandle, "a destroyed or invalid handle");
    return *handle;
  }
  static void remove(Object* handle) { all().erase(&at(handle)); }
  static auto& all() { return lasting<std::map<Object*, std::shared_ptr<Object>>>(); }
};

} // namespace simulator
