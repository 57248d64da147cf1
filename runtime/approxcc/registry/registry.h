// The host's one registry in an executable or a shared library. Its clients join it before main. It tells them of each
// launch that launch_hooks.h sees, knows the contexts and the memory pools, and finishes them at exit.
//
// It makes no CUDA call before the first launch, so a program may still fork, or choose its device.
#ifndef APPROXCC_REGISTRY_REGISTRY_H
#define APPROXCC_REGISTRY_REGISTRY_H

#include "client.h"
#include "instance.h"
#include "launch_scope.h"
#include "process_id.h"

#include <cstdlib>

#pragma GCC visibility push(hidden)
namespace approxcc {
namespace registry {

/// When a client is finished in a process that makes no hooked launch.
enum class WithoutLaunch {
  Never,
  /// CUDA may have shut down by then.
  AtExit,
  /// When the joining thread ends, which for the main thread is before any exit handler runs.
  WhileCudaWorks
};

class Registry final : launches::Observer {
public:
  static Registry& instance() { return instanceOf<Registry>(); }

  /// The client is never destroyed. The latest one to join is nearest to each launch.
  void join(Client& client, WithoutLaunch when) {
    const Lock lock(mutex);
    latest = new Member{client, when, latest, Stage::Waiting};
    if (latest->earlier == nullptr) launches::observer() = this;
    if (when == WithoutLaunch::AtExit)
      std::atexit([] { instance().finish(Stage::Waiting, WithoutLaunch::AtExit); });
    if (when == WithoutLaunch::WhileCudaWorks) finishWithThisThread();
  }

  /// A forked child inherits all this, and the exit handlers, but not the GPU. It must take no lock here either, since
  /// the thread that held it is gone.
  bool isForked() const {
    const int launcher = __atomic_load_n(&owner, __ATOMIC_RELAXED);
    return launcher != 0 && launcher != processId();
  }

  /// A pool's memory outlives a cudaDeviceReset, which may be in a file that approxcc never saw.
  cudaError_t allocate(void*& memory, std::size_t bytes, int device, cudaStream_t stream) {
    cudaMemPool_t pool = nullptr;
    const cudaError_t result = findPool(pool, device);
    return result == cudaSuccess ? cudaMallocFromPoolAsync(&memory, bytes, pool, stream) : result;
  }

private:
  enum class Stage { Waiting, Started, Finished };

  /// A launch walks these with no lock, so a link never changes. The lock guards `stage`.
  struct Member {
    Client& client;
    const WithoutLaunch withoutLaunch;
    Member* const earlier;
    Stage stage;
  };

  /// The launch that a thread is making.
  struct Launch {
    /// How many scopes it is in.
    unsigned depth;
    /// Null if there is none to be had.
    const Context* context;
    /// A client that joins meanwhile hears nothing of this launch.
    Member* latest;
  };

  static Launch& ownLaunch() {
    static thread_local Launch launch{};
    return launch;
  }

  template <class Visit> static void fromEarliest(Member* member, Visit visit) {
    if (member == nullptr) return;
    fromEarliest(member->earlier, visit);
    visit(*member);
  }

  void enter(cudaStream_t stream, const void* kernel) override {
    Launch& launch = ownLaunch();
    const InternalCallScope internalCalls;
    const bool isOutermost = launch.depth++ == 0;
    if (isOutermost) begin(launch);
    if (launch.context == nullptr) return;
    if (kernel != nullptr)
      fromEarliest(launch.latest, [&](Member& member) { member.client.prepare(*launch.context, kernel); });
    if (isOutermost)
      fromEarliest(launch.latest, [&](Member& member) { member.client.before(*launch.context, stream); });
  }

  void leave(cudaStream_t stream) override {
    Launch& launch = ownLaunch();
    if (--launch.depth != 0 || launch.context == nullptr) return;
    const InternalCallScope internalCalls;
    for (Member* member = launch.latest; member != nullptr; member = member->earlier)
      member->client.after(*launch.context, stream);
  }

  void begin(Launch& launch) {
    Identity identity = 0;
    cudaError_t result = cudaSuccess;
    bool isIdentified = identifyContext(identity);
    if (!isIdentified) {
      // This makes the context that the launch was about to make.
      result = cudaFree(nullptr);
      isIdentified = identifyContext(identity);
    }
    const Lock lock(mutex);
    launch.latest = latest;
    launch.context = isIdentified ? currentContext(identity, result) : nullptr;
    fromEarliest(latest, [&](Member& member) {
      if (launch.context == nullptr)
        member.client.noteFailure(result);
      else if (member.stage == Stage::Waiting)
        start(member, *launch.context);
    });
  }

  const Context* currentContext(Identity identity, cudaError_t& result) {
    const auto known = contexts.find(identity);
    if (known != contexts.end()) return &known->second;
    int device = 0;
    result = cudaGetDevice(&device);
    return result == cudaSuccess ? &(contexts[identity] = Context{identity, device}) : nullptr;
  }

  void start(Member& member, const Context& context) {
    __atomic_store_n(&owner, processId(), __ATOMIC_RELAXED);
    member.stage = Stage::Started;
    member.client.start(context);
    // Registered after the CUDA runtime's own handlers, this runs before them.
    std::atexit([] { instance().finish(Stage::Started); });
  }

  /// An exit handler from before the first launch would run after the driver's own. A thread_local goes first.
  static void finishWithThisThread() {
    struct LastChance {
      ~LastChance() { instance().finish(Stage::Waiting, WithoutLaunch::WhileCudaWorks); }
    };
    static thread_local LastChance lastChance;
    static_cast<void>(lastChance);
  }

  /// The clients that were started, or those that still wait and asked for this moment. They get no lock of ours.
  void finish(Stage stage, WithoutLaunch moment = WithoutLaunch::Never) {
    if (isForked()) return;
    std::unique_lock<std::mutex> lock(mutex);
    for (Member* member = latest; member != nullptr; member = member->earlier) {
      if (member->stage != stage || (stage == Stage::Waiting && member->withoutLaunch != moment)) continue;
      if (stage == Stage::Started) member->stage = Stage::Finished;
      lock.unlock();
      member->client.finish();
      lock.lock();
    }
  }

  cudaError_t findPool(cudaMemPool_t& pool, int device) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = device;
    const Lock lock(mutex);
    cudaMemPool_t& known = pools[device];
    const cudaError_t result = known != nullptr ? cudaSuccess : cudaMemPoolCreate(&known, &properties);
    pool = known;
    return result;
  }

  std::mutex mutex;
  Member* latest = nullptr;
  /// By identity.
  std::map<Identity, Context> contexts;
  /// By device.
  std::map<int, cudaMemPool_t> pools;
  /// The process that made the first hooked launch, or 0.
  int owner = 0;
};

} // namespace registry
} // namespace approxcc
#pragma GCC visibility pop

#endif
