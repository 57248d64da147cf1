#include "pipeline/trial.h"

#include "support/error.h"
#include "support/hash.h"
#include "support/process.h"

#include <chrono>

namespace approxcc {
namespace {

constexpr const char* kVariable = "APPROXCC_TRIAL";
constexpr const char* kFileName = "trial";

} // namespace

Trial::Trial()
    : uniqueName(shortHash(text("{0} {1}", directory.path().string(),
                                std::chrono::system_clock::now().time_since_epoch().count()))) {
  writeFile(scratch() / kFileName, uniqueName);
}

std::map<std::string, std::string> Trial::environment() const { return {{kVariable, scratch() / kFileName}}; }

std::optional<std::string> trialFromEnvironment() {
  const auto file = environmentVariable(kVariable);
  if (!file) return std::nullopt;
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(*file, ignored))
    fail("{0} names {1}, which does not exist; only 'approxcc profile' should set it", kVariable, *file);
  return readFile(*file);
}

} // namespace approxcc
