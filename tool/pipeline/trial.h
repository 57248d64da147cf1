#pragma once

#include "support/files.h"

#include <map>
#include <optional>
#include <string>

namespace approxcc {

/// A build whose regions record their calls. It lasts as long as this object, and never enters the store.
class Trial {
public:
  Trial();

  /// New for each trial.
  [[nodiscard]] const std::string& name() const { return uniqueName; }
  /// For the trial's own files.
  [[nodiscard]] const Path& scratch() const { return directory.path(); }
  /// What makes the compiles of a build part of this trial.
  [[nodiscard]] std::map<std::string, std::string> environment() const;

private:
  TemporaryDirectory directory;
  std::string uniqueName;
};

/// The name of the trial that APPROXCC_TRIAL makes this process part of. Throws Error if that trial is over.
std::optional<std::string> trialFromEnvironment();

} // namespace approxcc
