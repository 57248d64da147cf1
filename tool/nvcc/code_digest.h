#pragma once

#include <set>
#include <string>
#include <string_view>

namespace approxcc::nvcc {

/// A hash of a source's tokens, which comments and layout do not change. `names` gets its words.
std::string codeDigest(std::string_view source, std::set<std::string, std::less<>>& names);

/// Whether that is the source's digest, or was before `metric(l2)` clauses were added to it. They only keep what a pragma
/// meant before `each` was the default, so a tuned choice outlives them.
bool hadDigest(std::string_view source, std::string_view digest);

} // namespace approxcc::nvcc
