#pragma once

#include "support/files.h"

#include <string>
#include <vector>

namespace approxcc::nvcc {

/// Searches a source and every header it could include, whatever the conditionals say, for a sign of approxcc.
/// When in doubt, as at an include that a macro names, the answer is yes. Headers under `trusted` are not read.
bool mayMentionApproxcc(const std::string& source, const std::vector<std::string>& preprocessorFlags,
                        const Path& workingDirectory, const std::vector<Path>& trusted);

/// The directories that -I, -isystem, -iquote and -idirafter name.
std::vector<Path> includeDirectories(const std::vector<std::string>& flags);

} // namespace approxcc::nvcc
