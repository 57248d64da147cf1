#pragma once

#include "support/files.h"

#include <approxcc/protocol/statistics.h>

#include <string>
#include <vector>

namespace approxcc {

/// The regions of one file's text. Throws Error, naming the member.
std::vector<Statistics> parseStatistics(const std::string& contents);

/// Reads and merges files that APPROXCC_STATS named: one entry for each name and fingerprint, in their order.
/// Throws Error, naming the file.
std::vector<Statistics> readStatistics(const std::vector<Path>& files);

/// The text of a file that holds these regions.
std::string printStatistics(const std::vector<Statistics>& regions);

} // namespace approxcc
