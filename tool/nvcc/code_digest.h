#pragma once

#include <set>
#include <string>
#include <string_view>

namespace approxcc::nvcc {

/// A hash of a source's tokens, which comments and layout do not change. `names` gets its words.
std::string codeDigest(std::string_view source, std::set<std::string, std::less<>>& names);

} // namespace approxcc::nvcc
