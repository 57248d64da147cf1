#pragma once

#include "nvcc/build.h"

#include <set>
#include <string_view>

namespace approxcc::nvcc {

/// One reading of a file by the preprocessor.
struct Inclusion {
  /// As the preprocessor found it, from this process's working directory.
  Path file;
  /// The last line of its `#include`, or 0 if the command line includes it.
  unsigned line = 0;
  /// The toolkit's, the standard library's or approxcc's, or included by one of those.
  bool isLibrary = false;
  std::vector<Inclusion> children;
};

/// Of the source that `flags` were given with.
Inclusion inclusionsIn(std::string_view preprocessed, const Build& build, const std::string& source,
                       const std::vector<std::string>& flags);

/// The real paths of all sources of the build, and of their headers that are no library's. Throws Error.
std::set<Path> usersFiles(const Build& build);

} // namespace approxcc::nvcc
