// Gives each GPU its arena before a launch, and saves the calls at exit.
#ifndef APPROXCC_RECORD_RECORDER_H
#define APPROXCC_RECORD_RECORDER_H

#include "device_access.h"

#pragma GCC visibility push(hidden)
namespace approxcc {
namespace recording {

/// How many of the units know their arena in one context.
struct Connection {
  explicit Connection(const registry::Context&) {}

  std::size_t units = 0;
};

class Recorder final : registry::ClientWith<Connection> {
public:
  static Recorder& instance() { return registry::instanceOf<Recorder>(); }

  /// Launches that no hook sees make calls too.
  Recorder() {
    if (isProfiling) registry::Registry::instance().join(*this, registry::WithoutLaunch::WhileCudaWorks);
  }

  /// Runs before main, and makes no CUDA call.
  bool add(const UnitState& unit, const char* trial) {
    if (!isProfiling) return false;
    writeText(kTrialPrefix, trial);
    const registry::Lock lock(mutex);
    units.push_back(&unit);
    return true;
  }

private:
  void start(const registry::Context&) override {
    const registry::Lock lock(mutex);
    if (callsFile == nullptr) callsFile = createFile(kCallsPrefix);
  }

  void before(const registry::Context& context, cudaStream_t) override {
    const registry::Lock lock(mutex);
    Connection& connection = stateIn(context);
    if (connection.units == units.size()) return;
    connection.units = units.size();
    connect(context.device);
  }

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
  void connect(int device) {
    cudaStream_t stream = nullptr;
    if (!succeeds(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "start")) return;
    if (geometry.tapeCount == 0) geometry = chooseGeometry();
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

  /// Saves the calls. A second time replaces the first.
  void finish() override {
    const registry::Lock lock(mutex);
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

  const bool isProfiling = runFolder() != nullptr;
  std::vector<const UnitState*> units;
  /// By device.
  std::map<int, Arena*> arenas;
  Geometry geometry{};
  std::FILE* callsFile = nullptr;
};

/// As generated code names it.
using Registry = Recorder;

} // namespace recording
} // namespace approxcc
#pragma GCC visibility pop

#endif
