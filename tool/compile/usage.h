#pragma once

#include "support/error.h"
#include "support/spelling.h"

#include <string>
#include <string_view>
#include <vector>

namespace approxcc {

/// A wrong command line, which ends with status 2.
class UsageError : public Error {
public:
  using Error::Error;
};

} // namespace approxcc
