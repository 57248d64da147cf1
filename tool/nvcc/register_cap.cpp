#include "nvcc/register_cap.h"

#include "nvcc/ptx.h"
#include "support/error.h"
#include "support/process.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <future>

namespace approxcc::nvcc {
namespace {

using llvm::StringRef;

// A multiprocessor has four partitions of 16384 registers. Each holds whole warps of 32 threads, 16 at most, and
// hands out registers in steps of 8 a thread. A block's warps are spread over all four.
constexpr int kRegistersPerLane = 16384 / 32;
constexpr int kMostWarpsPerPartition = 16;
constexpr int kRegisterStep = 8;
constexpr int kMostRegisters = 255;
/// With this many, a block of 1024 threads, the largest there is, still fits.
constexpr int kRegistersForAnyBlock = 64;

/// The driver compiles PTX for newer GPUs than its target, where the counts differ. This one is measured too.
constexpr int kJustInTimeTarget = 90;

Words optionsFor(const std::string& gpu, const Words& frontEnd) {
  Words options = {"-arch=" + gpu};
  if (hasWord(frontEnd, "-g"))
    llvm::append_range(options, Words{"-g", "--dont-merge-basicblocks", "--return-at-end"});
  if (hasWord(frontEnd, "--device-c")) options.emplace_back("--compile-only");
  if (const std::string limit = valueOf(frontEnd, "-maxreg"); !limit.empty())
    options.push_back("-maxrregcount=" + limit);
  return options;
}

std::vector<Words> targetsToMeasure(const Words& frontEnd, std::vector<Words> targets) {
  const std::string version = StringRef(valueOf(frontEnd, "-arch")).split('_').second.str();
  if (targets.empty()) targets.push_back(optionsFor("sm_" + version, frontEnd));

  const std::string newer = text("-arch=sm_{0}", kJustInTimeTarget);
  const bool isMeasured =
      llvm::any_of(targets, [&](const Words& options) { return hasWord(options, newer); });
  if (int number = 0; llvm::to_integer(version, number) && number < kJustInTimeTarget && !isMeasured) {
    Words options = targets.front();
    llvm::erase_if(options, [](StringRef option) { return option.starts_with("-arch="); });
    options.push_back(newer);
    targets.push_back(std::move(options));
  }
  return targets;
}

/// `.maxnreg` overrides -maxrregcount, so the cap must not be higher.
int commandLineLimit(const Words& options) {
  int limit = kMostRegisters;
  for (std::size_t index = 0; index < options.size(); ++index) {
    const auto [name, value] = StringRef(options[index]).ltrim('-').split('=');
    if (name != "maxrregcount") continue;
    const bool isSeparate = value.empty() && index + 1 < options.size();
    if (int given = 0; llvm::to_integer(isSeparate ? StringRef(options[index + 1]) : value, given))
      limit = given;
  }
  return limit;
}

RegistersByEntry measure(const Path& ptx, const Words& options, const Words& entries) {
  if (entries.empty()) return {};
  const TemporaryDirectory directory;
  Words arguments = {"ptxas"};
  llvm::append_range(arguments, options);
  llvm::append_range(arguments,
                     Words{"--verbose", ptx.string(), "-o", (directory.path() / "cubin").string()});
  for (const std::string& entry : entries) arguments.push_back("--entry=" + entry);
  const ProcessResult result = run({.arguments = arguments, .captureOutput = true, .captureErrors = true});
  if (result.status != 0) throw Error(result.errors + result.output);

  RegistersByEntry counts = readRegisterCounts(result.errors + result.output);
  for (const std::string& entry : entries)
    if (!counts.contains(entry)) fail("ptxas reports no register count for {0}", entry);
  return counts;
}

/// For each entry, the count that `choose` prefers among the targets.
template <class Choose>
RegistersByEntry measureAll(const Path& ptx, const std::vector<Words>& targets, const Words& entries,
                            Choose choose) {
  std::vector<std::future<RegistersByEntry>> runs;
  runs.reserve(targets.size());
  for (const Words& options : targets)
    runs.push_back(std::async(std::launch::async, measure, ptx, options, entries));
  RegistersByEntry chosen;
  for (auto& counts : runs)
    for (const auto& [name, count] : counts.get()) {
      int& kept = chosen.try_emplace(name, count).first->second;
      kept = choose(kept, count);
    }
  return chosen;
}

bool isRelocatable(const Words& options) {
  return llvm::any_of(Words{"--compile-only", "-c", "--extensible-whole-program", "-ewp"},
                      [&](const std::string& option) { return hasWord(options, option); });
}

} // namespace

int mostRegistersAtOccupancyOf(int registers) {
  const int allocated = static_cast<int>(llvm::alignTo(std::max(registers, 1), kRegisterStep));
  const int warps = std::min(kRegistersPerLane / allocated, kMostWarpsPerPartition);
  return std::min(static_cast<int>(llvm::alignDown(kRegistersPerLane / warps, kRegisterStep)),
                  kMostRegisters);
}

int registerCap(int original, int rewritten) {
  // ptxas takes a limit as leave to use that many, so a light kernel is held to the occupancy it has without one.
  return mostRegistersAtOccupancyOf(std::min(rewritten, std::max(original, kRegistersForAnyBlock)));
}

void capRegisters(const Path& rewrittenPtx, const std::function<Path()>& compileOriginal,
                  const Words& frontEnd, const std::vector<Words>& assemblerOptions) {
  const std::string ptx = readFile(rewrittenPtx);
  // For -dlto and OptiX, the front end may write bitcode.
  if (!ptx.starts_with("//")) return;
  const std::vector<Words> targets = targetsToMeasure(frontEnd, assemblerOptions);
  const bool relocatable = isRelocatable(targets.front());

  std::vector<Entry> entries = readEntries(ptx);
  // The device linker rejects a kernel whose callee has more registers than the kernel's limit.
  llvm::erase_if(entries, [&](const Entry& entry) {
    return !entry.runsGeneratedCode || entry.isAdded || entry.hasLaunchBounds ||
           (relocatable && entry.makesCalls);
  });
  if (entries.empty()) return;

  Words names;
  names.reserve(entries.size());
  for (const Entry& entry : entries) names.push_back(entry.name);
  const RegistersByEntry rewritten = measureAll(rewrittenPtx, targets, names, std::ranges::max);
  std::erase_if(names, [&](const std::string& name) { return rewritten.at(name) <= kRegistersForAnyBlock; });
  RegistersByEntry original;
  if (!names.empty()) {
    const Path originalPtx = compileOriginal();
    const std::vector<Entry> known = readEntries(readFile(originalPtx));
    std::erase_if(names, [&](const std::string& name) {
      return std::ranges::find(known, name, &Entry::name) == known.end();
    });
    original = measureAll(originalPtx, targets, names, std::ranges::min);
  }

  RegistersByEntry caps;
  for (const Entry& entry : entries) {
    int cap = registerCap(original[entry.name], rewritten.at(entry.name));
    // ptxas adds calls of its own, for division and the like, and their registers count at the device link too.
    if (relocatable) cap = std::max(cap, kRegistersForAnyBlock);
    const int usersLimit = entry.registerLimit.value_or(commandLineLimit(targets.front()));
    if (cap < usersLimit) caps[entry.name] = cap;
  }
  writeFile(rewrittenPtx, withRegisterLimits(ptx, caps));
}

} // namespace approxcc::nvcc
