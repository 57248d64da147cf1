#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>

namespace approxcc {

enum class TimingName : std::uint8_t {
  None,
  /// A result could be named so too: `delay ms`, `arrival time`.
  Possible,
  /// It speaks of the run itself: `took`, `kernel ms`, `GB/s`.
  Plain
};

/// How much the words around a number say that it is a timing or the like.
TimingName timingNameIn(llvm::StringRef caption);

} // namespace approxcc
