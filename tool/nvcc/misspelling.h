#pragma once

#include <string_view>

namespace approxcc::nvcc {

/// Whether a pragma that starts with this word was surely meant to start with `approx`, and does not.
bool isMisspeltApprox(std::string_view word);

} // namespace approxcc::nvcc
