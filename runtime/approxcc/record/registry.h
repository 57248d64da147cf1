// Gives each GPU its arena before a launch, and saves the calls at exit.
// It is hidden, so each shared library has its own: each may hold its own copy of the CUDA runtime too.
#ifndef APPROXCC_RECORD_REGISTRY_H
#define APPROXCC_RECORD_REGISTRY_H

#include "../launch_hooks.h"
#include "device_access.h"
#include "process_id.h"

#include <map>
#include <mutex>

#pragma GCC visibility push(hidden)
namespace approxcc {
namespace recording {

class Registry final : launches::Observer {
public:
  /// Never destroyed: static destructors may still launch kernels.
  static Registry& instance() {
    static Registry* const registry = new Registry;
    return *registry;
  }

  /// Runs before main, and makes no CUDA call.
  bool add(const UnitState& unit, const char* trial) {
    if (!isProfiling) return false;
    writeText(kTrialPrefix, trial);
    const std::lock_guard<std::mutex> lock(mutex);
    if (units.empty()) launches::observe(*this);
    units.push_back(&unit);
    // If no hook ever runs, an atexit from here would come after the driver's own. A thread_local goes first.
    struct LastChance {
      ~LastChance() {
        if (instance().owner == 0) instance().save();
      }
    };
    static thread_local LastChance lastChance;
    static_cast<void>(lastChance);
    return true;
  }

  void before(cudaStream_t) override {
    const std::lock_guard<std::mutex> lock(mutex);
    Word context = 0;
    if (owner != 0 && identifyContext(context) && connectedUnits[context] == units.size()) return;
    const InternalCallScope internalCalls;
    // This makes the context that the launch was about to make.
    if (!identifyContext(context) && (cudaFree(nullptr) != cudaSuccess || !identifyContext(context))) return;
    if (connectedUnits[context] == units.size()) return;
    connectedUnits[context] = units.size();
    connect();
    if (owner != 0) return;
    owner = processId();
    if (callsFile == nullptr) callsFile = createFile(kCallsPrefix);
    std::atexit([] { instance().save(); });
  }

private:
  static Word numberIn(const char* variable, Word otherwise) {
    const char* value = std::getenv(variable);
    const Word number = value == nullptr ? 0 : std::strtoull(value, nullptr, 10);
    return number == 0 || number > 1 << 16 ? otherwise : number;
  }

  /// A pool takes memory in steps, so one step of the limit is left unused.
  Geometry chooseGeometry() const {
    constexpr Word kMegabyte = 1 << 20;
    constexpr Word kPoolStep = 32 * kMegabyte;
    // Other files than the profiled ones may hold more regions, or more instantiations.
    const Word tapes = 2 * numberIn(kRegionsVariable, 1) + 4;
    const Word limit = numberIn(kMegabytesVariable, 256) * kMegabyte;
    const Word taken = units.size() * sizeof(UnitState) + kPoolStep;
    const Word size = limit > taken + kPoolStep / 2 ? limit - taken : kPoolStep / 2;
    return geometryFor(size / sizeof(Word), tapes);
  }

  /// Points all units of the current context at their GPU's arena.
  void connect() {
    int device = 0;
    cudaStream_t stream = nullptr;
    if (!succeeds(cudaGetDevice(&device), "start") ||
        !succeeds(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "start"))
      return;
    if (arenas.empty()) geometry = chooseGeometry();
    Arena*& arena = arenas[device];
    if (arena == nullptr) arena = createArena(device, geometry, stream);
    // A unit with no code for this GPU has no state on it, and makes no calls there.
    for (const UnitState* unit : units)
      cudaMemcpyToSymbolAsync(*unit, &arena, sizeof arena, 0, cudaMemcpyHostToDevice, stream);
    succeeds(cudaStreamSynchronize(stream), "start");
    cudaStreamDestroy(stream);
  }

  void fetchDevice(std::vector<Word>& words, int device) {
    const bool isAlive = isDeviceInUse(device);
    const Arena* arena = arenas[device];
    if (!isAlive && arena == nullptr) return;
    if (!succeeds(cudaSetDevice(device), "read its calls") ||
        !succeeds(cudaDeviceSynchronize(), "read its calls, because a kernel failed"))
      return;
    if (arena != nullptr) fetchBatches(words, arena, geometry);
    for (const UnitState* unit : units) {
      void* state = nullptr;
      if (isAlive && cudaGetSymbolAddress(&state, *unit) == cudaSuccess)
        fetchBatches(words, &static_cast<UnitState*>(state)->own,
                     geometryFor(UnitState::kWords, UnitState::kTapes));
    }
  }

  /// A second save replaces the first.
  void save() {
    // A forked child inherits the exit handler, but not the GPU.
    if (owner != 0 && owner != processId()) return;
    const std::lock_guard<std::mutex> lock(mutex);
    const InternalCallScope internalCalls;
    int deviceCount = 0;
    if (cudaGetDeviceCount(&deviceCount) != cudaSuccess) return;
    std::vector<Word> words;
    for (int device = 0; device < deviceCount; ++device) fetchDevice(words, device);
    words.push_back(0);
    if (callsFile == nullptr) callsFile = createFile(kCallsPrefix);
    if (callsFile == nullptr) return;
    std::rewind(callsFile);
    if (std::fwrite(words.data(), sizeof(Word), words.size(), callsFile) != words.size() ||
        std::fflush(callsFile) != 0)
      std::perror("approxcc: cannot save the recorded calls");
  }

  const bool isProfiling = std::getenv(kFolderVariable) != nullptr;
  std::mutex mutex;
  std::vector<const UnitState*> units;
  /// By context.
  std::map<Word, std::size_t> connectedUnits;
  /// By device.
  std::map<int, Arena*> arenas;
  Geometry geometry{};
  /// The process that made the first hooked launch, or 0.
  int owner = 0;
  std::FILE* callsFile = nullptr;
};

} // namespace recording
} // namespace approxcc
#pragma GCC visibility pop

#endif
