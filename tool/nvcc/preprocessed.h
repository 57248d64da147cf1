#pragma once

#include "region/edits.h"

#include <cstddef>
#include <string>
#include <string_view>

/// Edits to the preprocessor's output. None of them moves a line.
namespace approxcc::nvcc {

std::size_t countPragmas(std::string_view preprocessed);

std::string removePragmas(std::string_view preprocessed);

/// Removes the pragmas and makes the insertions. Throws Error if the text is not what the edits were made for.
std::string makeInsertions(std::string_view preprocessed, const Edits& edits);

} // namespace approxcc::nvcc
