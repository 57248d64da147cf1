#pragma once

#include "support/error.h"

#include <string>
#include <string_view>
#include <vector>

namespace approxcc {

/// A wrong command line, which ends with status 2.
class UsageError : public Error {
public:
  using Error::Error;
};

/// "; did you mean 'X'?" for the choice that `word` is a slip for, or else a list of all the choices.
std::string suggestion(std::string_view word, const std::vector<std::string>& choices);

} // namespace approxcc
