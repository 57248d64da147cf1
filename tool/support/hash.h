#pragma once

#include <string>
#include <string_view>

namespace approxcc {

/// The first 64 bits of the BLAKE3 hash, as 16 hexadecimal digits.
std::string shortHash(std::string_view bytes);

} // namespace approxcc
