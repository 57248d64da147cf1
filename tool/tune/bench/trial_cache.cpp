#include "tune/bench/trial_cache.h"

#include "support/error.h"

#include <llvm/Support/JSON.h>

#include <cmath>

namespace approxcc::tuning {
namespace {

constexpr const char* kExactName = "exact";
constexpr const char* kFailures = "failed";
constexpr double kSamePace = 0.05;

} // namespace

TrialCache::TrialCache(Path folder, const Measurement& exact) : folder(std::move(folder)) {
  const std::optional<Measurement> before = find(kExactName);
  if (before && std::abs(before->time() - exact.time()) <=
                    (kSamePace * exact.time()) + (3 * std::hypot(before->timeNoise(), exact.timeNoise())))
    return;
  removeIfPresent(this->folder);
  save(kExactName, exact);
}

std::optional<Measurement> TrialCache::find(const std::string& trial) const {
  const Path file =
      std::filesystem::exists(folder / kFailures / trial) ? folder / kFailures / trial : folder / trial;
  try {
    return readObject<Measurement>(parseVersioned(readFile(file), kRecordVersion));
  } catch (const Error&) {
    return std::nullopt;
  }
}

void TrialCache::save(const std::string& trial, const Measurement& measurement) const {
  writeFile(
      measurement.succeeded() ? folder / trial : folder / kFailures / trial,
      printVersioned(kRecordVersion, [&](json::OStream& stream) { writeMeasurement(stream, measurement); }));
}

void TrialCache::forgetFailures() const { removeIfPresent(folder / kFailures); }

} // namespace approxcc::tuning
