#pragma once

#include "support/error.h"
#include "support/files.h"
#include "support/json.h"

#include <string>

namespace approxcc {

inline constexpr std::uintmax_t kMaxStoredBytes = std::uintmax_t{64} << 20;

/// Parses a region's file or a tuning record, and brings it up to today's version. Throws Error.
json::Value parseStoredFile(const std::string& contents, int newestVersion);

/// The text of one that is no larger than kMaxStoredBytes. Throws Error.
std::string readStoredFile(const Path& path);

} // namespace approxcc
