#pragma once

#include "support/files.h"

#include <vector>

namespace approxcc {

/// Writes the store's files of older versions again, and returns them. That drops the recorded calls and the
/// variables' values which version 1 held. Throws Error, naming the file, for one that is damaged.
std::vector<Path> upgradeStore(const Path& store);

} // namespace approxcc
