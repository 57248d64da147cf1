#include "nvcc/register_cap.h"

#include "nvcc/ptx.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/process.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>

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
  const ProcessResult result = runCaptured({.arguments = arguments});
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
  RegistersByEntry chosen;
  for (const auto& counts :
       mapAtOnce(targets, [&](const Words& options) { return measure(ptx, options, entries); }))
    for (const auto& [name, count] : counts) {
      int& kept = chosen.try_emplace(name, count).first->second;
      kept = choose(kept, count);
    }
  return chosen;
}

RegistersByEntry measureOriginal(const std::function<Path()>& compileOriginal,
                                 const std::vector<Words>& targets, Words kernels) {
  if (kernels.empty()) return {};
  const Path ptx = compileOriginal();
  const std::vector<Entry> known = readEntries(readFile(ptx));
  std::erase_if(kernels, [&](const std::string& name) {
    return std::ranges::find(known, name, &Entry::name) == known.end();
  });
  return measureAll(ptx, targets, kernels, std::ranges::min);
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
  const std::vector<Words> targets = targetsToMeasure(frontEnd, assemblerOptions);
  const bool relocatable = isRelocatable(targets.front());

  std::vector<Entry> entries = readEntries(ptx);
  // Another file's kernel takes on the registers of a relocatable function that it calls.
  llvm::erase_if(entries, [&](const Entry& entry) {
    return !entry.runsGeneratedCode || entry.isAdded || entry.hasLaunchBounds ||
           (!entry.isKernel && !relocatable);
  });
  if (entries.empty()) return;

  Words names;
  for (const Entry& entry : entries)
    if (entry.isKernel) names.push_back(entry.name);
  const RegistersByEntry rewritten = measureAll(rewrittenPtx, targets, names, std::ranges::max);
  std::erase_if(names, [&](const std::string& name) {
    return rewritten.at(name) <= kRegistersForAnyBlock &&
           !std::ranges::find(entries, name, &Entry::name)->isCooperative;
  });
  RegistersByEntry original = measureOriginal(compileOriginal, targets, names);

  // The device linker rejects a kernel whose callee has more registers than the kernel's `.maxnreg`.
  const bool areLocal = relocatable && hasLocalLimits(ptx);
  // Under -dlto the linker generates the code, and not from this PTX.
  const bool hasEffect = !hasWord(frontEnd, "-olto");
  RegistersByEntry caps;
  for (const Entry& entry : entries) {
    const int count = entry.isKernel ? rewritten.at(entry.name) : 0;
    int cap = registerCap(original[entry.name], count);
    // ptxas adds calls of its own, for division and the like, and their registers count at the device link too.
    if (relocatable) cap = std::max(cap, kRegistersForAnyBlock);
    // The largest grid of a cooperative launch is that of its occupancy.
    if (entry.isCooperative && original[entry.name] != 0)
      cap = std::min(cap, mostRegistersAtOccupancyOf(original[entry.name]));
    if (cap >= entry.registerLimit.value_or(commandLineLimit(targets.front()))) continue;
    if (hasEffect && (areLocal || !relocatable || (entry.isKernel && !entry.makesCalls)))
      caps[entry.name] = cap;
    else if (count > cap)
      fail("{0} would need {1} registers, with which a launch that works now could fail, and approxcc cannot "
           "limit "
           "them in this build; give the kernel __launch_bounds__",
           llvm::demangle(entry.name), count);
  }
  writeFile(rewrittenPtx, withRegisterLimits(ptx, caps, areLocal));
}

} // namespace approxcc::nvcc
