#pragma once

#include "store/tuning/record.h"

namespace approxcc::tuning {

/// The measurements of one program, with one set of commands, on one GPU. A damaged entry counts as missing.
class TrialCache {
public:
  /// Empties `folder` unless the exact program took about as long when it was filled.
  TrialCache(Path folder, const Measurement& exact);

  [[nodiscard]] std::optional<Measurement> find(const std::string& trial) const;
  void save(const std::string& trial, const Measurement& measurement) const;

  /// A failure may have been the machine's, so only a search that was cut short remembers it.
  void forgetFailures() const;

private:
  Path folder;
};

} // namespace approxcc::tuning
