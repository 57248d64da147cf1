// The host side of run-time control, for nvcc's host pass. It makes no CUDA call before the first launch.
#ifndef APPROXCC_CONTROL_HOST_H
#define APPROXCC_CONTROL_HOST_H

#include "control/context.h"
#include "launch_hooks.h"

#pragma GCC visibility push(hidden)
namespace approxcc {
namespace control {

/// The controlled regions of one executable or shared library.
class Library final : launches::Observer, Backend {
public:
  /// Never destroyed: static destructors may still launch kernels.
  static Library& instance() {
    static Library* const library = new Library;
    return *library;
  }

  /// Runs before main.
  bool add(const Description& description, const Switch& symbol) {
    const Unit unit{&registry().add(description, *this), &symbol};
    const Lock lock(mutex);
    units.push_back(unit);
    for (const auto& context : contexts) context.second->add(unit);
    return true;
  }

private:
  using Lock = std::lock_guard<std::mutex>;

  Library() {
    launches::observe(*this);
    std::atexit([] { instance().retire(); });
  }

  static Context*& launchContext() {
    static thread_local Context* context = nullptr;
    return context;
  }

  void before(cudaStream_t) override {
    const InternalCallScope internalCalls;
    launchContext() = currentContext();
    if (launchContext() != nullptr) launchContext()->enter();
  }

  void after(cudaStream_t stream) override {
    const InternalCallScope internalCalls;
    if (launchContext() != nullptr) launchContext()->leave(stream);
  }

  Context* currentContext() {
    Word identity = 0;
    int device = 0;
    // This makes the context that the launch was about to make.
    if (!identifyContext(identity) && (cudaFree(nullptr) != cudaSuccess || !identifyContext(identity)))
      return nullptr;
    const Lock lock(mutex);
    const auto known = contexts.find(identity);
    if (known != contexts.end()) return known->second;
    if (cudaGetDevice(&device) != cudaSuccess) return nullptr;
    if (contexts.empty()) start();
    Context* context = contexts[identity] = new Context(device, identity);
    for (const Unit& unit : units) context->add(unit);
    return context;
  }

  void start() {
    __atomic_store_n(&owner, recording::processId(), __ATOMIC_RELAXED);
    registry().noteLaunch();
    // Registered after the CUDA runtime's own handlers, this runs before them.
    std::atexit([] { instance().retire(); });
  }

  /// A forked child inherits all this, but not the GPU.
  bool isForked() const {
    const int launcher = __atomic_load_n(&owner, __ATOMIC_RELAXED);
    return launcher != 0 && launcher != recording::processId();
  }

  std::vector<Context*> allContexts() {
    std::vector<Context*> all;
    if (isForked()) return all;
    const Lock lock(mutex);
    for (const auto& context : contexts) all.push_back(context.second);
    return all;
  }

  /// A context that this cannot reach catches up at its next launch.
  void catchUp() override {
    const std::vector<Context*> all = allContexts();
    if (all.empty()) return;
    runAside([&] {
      for (Context* context : all)
        if (isDeviceInUse(context->device) && cudaSetDevice(context->device) == cudaSuccess &&
            context->isCurrent())
          context->catchUp();
    });
  }

  void addCalls(const Variant& variant, Statistics& statistics) override {
    for (Context* context : allContexts())
      if (context->counts(variant))
        runAside([&] {
          cudaSetDevice(context->device);
          context->addCalls(variant, statistics, false);
        });
  }

  /// Not aside: a library that is being unloaded holds a lock that a new thread may need.
  void addFinalCalls(const Variant& variant, Statistics& statistics) {
    for (Context* context : allContexts()) {
      if (!context->counts(variant)) continue;
      const InternalCallScope internalCalls;
      Word identity = 0;
      int device = context->device;
      if (identifyContext(identity)) cudaGetDevice(&device);
      cudaSetDevice(context->device);
      // For the graph replays that no hook saw.
      cudaDeviceSynchronize();
      context->addCalls(variant, statistics, true);
      cudaSetDevice(device);
    }
  }

  void retire() {
    if (isRetired || isForked()) return;
    isRetired = true;
    registry().retire(
        *this, [&](const Variant& variant, Statistics& statistics) { addFinalCalls(variant, statistics); });
  }

  std::mutex mutex;
  std::vector<Unit> units;
  /// By identity. One that was reset stays, for its tallies.
  std::map<Word, Context*> contexts;
  /// The process that made the first launch, or 0.
  int owner = 0;
  bool isRetired = false;
};

} // namespace control
} // namespace approxcc
#pragma GCC visibility pop

#endif
