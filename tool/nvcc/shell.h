#pragma once

#include "support/shell.h"

#include <string>
#include <string_view>
#include <vector>

/// nvcc gives each of its steps to `sh -c`, and `--dryrun` prints them in that form.
namespace approxcc::nvcc {

using Words = std::vector<std::string>;

/// The word after the last `option`, or nothing.
std::string valueOf(const Words& words, std::string_view option);

bool hasWord(const Words& words, std::string_view word);

} // namespace approxcc::nvcc
