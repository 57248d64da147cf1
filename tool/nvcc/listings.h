#pragma once

#include "support/files.h"

#include <set>
#include <string>
#include <string_view>

/// Names more dependencies in the text that build tools read.
namespace approxcc::nvcc {

/// Adds the files to each of nvcc's rules. Each also gets an empty rule, so Make carries on if it is missing.
std::string withDependencies(std::string_view depfile, const std::set<Path>& files);

/// Line markers that name the files, to follow -E's output. ccache's direct mode then watches them. Its
/// preprocessor mode only hashes this text, so each marker carries the hash of its file.
std::string dependencyMarkers(const std::set<Path>& files);

} // namespace approxcc::nvcc
