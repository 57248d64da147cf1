#include "samples/sample_cache.h"

#include "samples/gpu/profile.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <bit>

namespace approxcc {
namespace {

std::string rangesText(const Region& region) {
  std::string ranges;
  for (const Input& input : region.inputs) {
    const Range range = input.range.value_or(Range{});
    ranges += text(" {0} {1} {2}", std::bit_cast<std::uint64_t>(range.low),
                   std::bit_cast<std::uint64_t>(range.high), range.logarithmic);
  }
  return ranges;
}

} // namespace

SampleCache::SampleCache(const Region& region, Path cache)
    : region(region), cache(std::move(cache)),
      // `in` and `out` clauses change the columns of the same code.
      valuesKey(shortHash(region.codeHash + " " + llvm::join(sampleColumns(region), " "))),
      rangesKey(shortHash(valuesKey + rangesText(region))) {}

Path SampleCache::rangesFile(std::uint32_t seed) const { return file(rangesKey, text(".{0}.npy", seed)); }

std::optional<Path> SampleCache::measuredFile() const {
  const std::optional<FileTime> profiled = dateOf(profileFile()), given = dateOf(userFile());
  if (!profiled && !given) return isPresent(gpuRangesFile()) ? std::optional(gpuRangesFile()) : std::nullopt;
  return given >= profiled ? userFile() : profileFile();
}

Samples SampleCache::readProfile() const {
  Samples profile = readSamples(profileFile());
  if (std::exchange(profile.marksUnread, true)) return profile;
  // Version 1 recorded an input that was not read as the value of its range that is nearest to 0.
  const Table recorded = std::exchange(profile.table, Table(profile.table.columns()));
  for (std::size_t i = 0; i < recorded.rowCount(); ++i) {
    std::vector<double> row(recorded.row(i).begin(), recorded.row(i).end());
    for (const auto& [input, value] : llvm::zip(region.inputs, row)) {
      const Range range = input.range.value_or(Range{});
      const double placeholder = std::clamp(0.0, range.low, range.high);
      if (!input.condition.empty() && (value == placeholder || value == static_cast<float>(placeholder)))
        value = kUnwritten;
    }
    profile.table.append(row);
  }
  return profile;
}

Samples SampleCache::addToProfile(const Samples& recorded) const {
  Samples profile = isPresent(profileFile()) ? mergeProfiles(region, {readProfile(), recorded}) : recorded;
  writeSamples(profileFile(), profile);
  return profile;
}

Sampler SampleCache::sampler() const {
  return Sampler(region, region.origin.hostCompiler, cache / "samplers");
}

Samples SampleCache::sampleRanges(const Sampler& sampler, std::uint32_t seed) const {
  Samples samples;
  try {
    samples = sampler.sample(seed);
  } catch (const FailedCall& error) {
    writeFile(failureFile(), error.what());
    throw;
  }
  writeSamples(rangesFile(seed), samples);
  removeIfPresent(failureFile());
  return samples;
}

std::optional<std::string> SampleCache::samplingFailure() const {
  if (!isRegularFile(failureFile())) return std::nullopt;
  return readFile(failureFile());
}

std::optional<std::string> whyNotSampled(const Region& region) {
  if (canSampleRanges(region)) return std::nullopt;
  if (region.hostSource.empty() && (hasAllRanges(region) || region.gpuSource.empty()))
    return "it cannot run on the CPU: " + region.whyNotOnHost;
  constexpr std::size_t kMaxListed = 6;
  std::vector<std::string> names;
  for (const Input& input : region.inputs)
    if (!input.range) names.push_back("'" + input.name + "'");
  return text("{0} {1} no range", listed(names, names.size() > kMaxListed ? kMaxListed - 1 : kMaxListed),
              names.size() == 1 ? "has" : "have");
}

} // namespace approxcc
