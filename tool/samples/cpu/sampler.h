#pragma once

#include "samples/samples.h"
#include "support/error.h"

#include <chrono>

namespace approxcc {

/// A call crashed or never ended. The message gives its inputs, and reads well after "cannot sample 'NAME': ".
class FailedCall : public Error {
public:
  using Error::Error;
};

/// A region, built as a program for the CPU. All members throw Error.
class Sampler {
public:
  /// Builds `region.hostSource` in `cache`, and never runs a program that it finds there. Parallel builds are safe.
  Sampler(const Region& region, const HostCompiler& compiler, const Path& cache);

  /// For a program that is already built, and speaks the same protocol.
  Sampler(Region region, Path program) : region(std::move(region)), program(std::move(program)) {}

  /// The `oracle` command of a fitting job.
  [[nodiscard]] std::vector<std::string> oracle() const;

  /// The exact outputs for each row of `inputs`, which has the columns of `inputColumns`.
  /// The result has one column for each output.
  [[nodiscard]] Table evaluate(const Table& inputs) const;

  /// Samples the declared ranges, which every input must have. A slow region gets fewer rows:
  /// they are added in growing steps, until the next step would take longer than `patience`.
  [[nodiscard]] Samples sample(std::uint64_t seed = 0,
                               std::chrono::duration<double> patience = std::chrono::seconds(30)) const;

private:
  Region region;
  Path program;
};

bool hasAllRanges(const Region& region);
/// Whether the region runs on the CPU and all its inputs have ranges.
bool canSampleRanges(const Region& region);

} // namespace approxcc
