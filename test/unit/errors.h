#pragma once

#include "support/error.h"

#include <gtest/gtest.h>

namespace approxcc {

/// Empty if nothing is thrown.
template <class Action> std::string errorOf(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

#define EXPECT_MENTIONS(message, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, message)

} // namespace approxcc
