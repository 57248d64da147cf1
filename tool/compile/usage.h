#pragma once

#include "support/error.h"
#include "support/spelling.h"

namespace approxcc {

/// A wrong command line, which ends with status 2.
class UsageError : public Error {
public:
  using Error::Error;
};

} // namespace approxcc
