#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace approxcc {

/// "; did you mean 'X'?" for the choice that `word` is a slip for, or else a list of all the choices.
std::string suggestion(std::string_view word, const std::vector<std::string>& choices);

} // namespace approxcc
