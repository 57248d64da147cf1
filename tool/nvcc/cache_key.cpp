#include "nvcc/cache_key.h"

#include "nvcc/listings.h"
#include "nvcc/toolkit.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/installation.h"

namespace approxcc::nvcc {
namespace {

/// Two builds of approxcc may share a version.
std::string ownIdentity() {
  std::set<Path> files;
  for (const Path& folder : {installation::runtimeHeaders(), installation::templates()})
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
      if (entry.is_regular_file()) files.insert(entry);
  std::string identity =
      text("{0} {1}", installation::version(), std::filesystem::file_size(installation::executable()));
  for (const Path& file : files) identity += readFile(file);
  return identity;
}

} // namespace

bool isRunByCache() { return hasAncestor("ccache") || hasAncestor("sccache"); }

Path cacheStopper() { return installation::runtimeHeaders() / "approxcc" / "caches" / "no_direct_mode.h"; }

std::string cacheKey(const Build& build, const std::string& mode) {
  std::string key = text("{0}\n{1}\n{2}\n", mode, versionOf(build.nvcc), build.toolkitRoot.string());
  for (const char* variable : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"})
    key += environmentVariable(variable).value_or("") + "\n";
  return dependencyMarkers({cacheStopper()}) + text("/* {0} */\n", shortHash(key + ownIdentity()));
}

} // namespace approxcc::nvcc
