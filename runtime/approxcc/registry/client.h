// What the registry asks of the recorder, the clock and run-time control, and what it gives them.
#ifndef APPROXCC_REGISTRY_CLIENT_H
#define APPROXCC_REGISTRY_CLIENT_H

#include "../internal_calls.h"

#include <map>
#include <mutex>

#pragma GCC visibility push(hidden)
namespace approxcc {
namespace registry {

using Lock = std::lock_guard<std::mutex>;

/// A CUDA context in which a hooked launch was made. After a cudaDeviceReset, its device gets another.
struct Context {
  Identity identity;
  int device;

  bool isCurrent() const {
    Identity current = 0;
    return identifyContext(current) && current == identity;
  }

  /// False after a cudaDeviceReset, and for a context that the program made itself on another thread.
  bool makeCurrent() const {
    return isDeviceInUse(device) && cudaSetDevice(device) == cudaSuccess && isCurrent();
  }
};

/// All calls but `finish` come on a launching thread, in an InternalCallScope, with the launch's context current.
/// Several threads may be launching at once. No stream is null.
class Client {
public:
  /// Once, at the first launch. Other launches wait for it, so it must not call the registry.
  virtual void start(const Context&) = 0;
  /// For each kernel, even among launches that count as one. `kernel` is what cudaFuncGetAttributes takes.
  virtual void prepare(const Context&, const void* /*kernel*/) {}
  virtual void before(const Context&, cudaStream_t) = 0;
  virtual void after(const Context&, cudaStream_t) {}
  /// In the place of all those, for a launch that can get no context.
  virtual void noteFailure(cudaError_t) {}
  /// At exit or when the library is unloaded, while CUDA still works. Not in a child that was forked after a launch.
  /// A client that was finished for want of a launch is finished again if one follows after all.
  virtual void finish() = 0;

protected:
  ~Client() = default;
};

/// A client with some state in each context, and a lock for all that it keeps.
template <class State> class ClientWith : public Client {
protected:
  ~ClientWith() = default;

  /// With the lock held. A context that was reset keeps its state, for what was counted in it.
  State& stateIn(const Context& context) {
    const auto known = states.find(context.identity);
    return known != states.end() ? known->second : states.emplace(context.identity, context).first->second;
  }

  std::mutex mutex;
  /// By the context's identity.
  std::map<Identity, State> states;
};

} // namespace registry
} // namespace approxcc
#pragma GCC visibility pop

#endif
