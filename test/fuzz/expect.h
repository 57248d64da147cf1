#pragma once

#include <cstdio>
#include <cstdlib>

namespace approxcc {

/// Stops the fuzzer, which then keeps the input.
inline void expect(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

} // namespace approxcc
