#pragma once

#include "nvcc/build.h"
#include "support/files.h"

#include <optional>
#include <string>
#include <vector>

/// What `compile` leaves in a temporary directory, the stage, for its stand-ins to find.
namespace approxcc::nvcc {

inline constexpr const char* kStageVariable = "APPROXCC_STAGE";
/// nvcc's front ends, for host and for device code. Both read preprocessed text.
inline constexpr const char* kHostFrontEnd = "cudafe++";
inline constexpr const char* kDeviceFrontEnd = "cicc";

struct StagedPass {
  /// The preprocessed text to compile in place of nvcc's own.
  Path rewritten;
  std::vector<Words> assemblerOptions;
};

class Stage {
public:
  explicit Stage(Path directory) : directory(std::move(directory)) {}

  [[nodiscard]] const Path& path() const { return directory; }

  /// Holds links to approxcc under the front ends' names.
  [[nodiscard]] Path standIns() const { return directory / "bin"; }
  void addStandIn(const std::string& name, const Path& realProgram) const;
  [[nodiscard]] Path realProgram(const std::string& name) const;

  void addPass(const std::string& source, const std::string& target, const std::string& rewritten,
               const std::vector<Words>& assemblerOptions) const;
  /// Whether nvcc has compiled a pass without asking `findPass` for it.
  [[nodiscard]] bool hasUnusedPass() const;
  [[nodiscard]] std::optional<StagedPass> findPass(const std::string& source,
                                                   const std::string& target) const;

private:
  [[nodiscard]] Path fileOf(const std::string& source, const std::string& target,
                            const char* extension) const;

  Path directory;
};

} // namespace approxcc::nvcc
