#pragma once

#include "support/files.h"

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace approxcc::nvcc {

/// Whether a piece of code has what is sought.
using Sign = bool (*)(llvm::StringRef);

/// A pragma of ours, even a misspelt one, `__APPROXCC__` or one of our headers.
bool namesApproxcc(llvm::StringRef code);

/// Searches a source and every header it could include, whatever the conditionals say, for the sign.
/// When in doubt, as at an include that a macro names, the answer is yes. Headers under `trusted` are not read.
bool mayMention(Sign hasSign, const std::string& source, const std::vector<std::string>& preprocessorFlags,
                const Path& workingDirectory, const std::vector<Path>& trusted);

/// The directories that -I, -isystem, -iquote and -idirafter name.
std::vector<Path> includeDirectories(const std::vector<std::string>& flags);

} // namespace approxcc::nvcc
