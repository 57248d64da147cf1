#include "nvcc/misspelling.h"

#include <llvm/ADT/StringRef.h>

namespace approxcc::nvcc {

bool isMisspeltApprox(std::string_view word) {
  constexpr unsigned kMostSlips = 2;
  const llvm::StringRef given(word);
  return given != "approx" &&
         (given.starts_with_insensitive("approx") || given.starts_with_insensitive("aprox") ||
          given.edit_distance_insensitive("approx", true, kMostSlips) <= kMostSlips);
}

} // namespace approxcc::nvcc
