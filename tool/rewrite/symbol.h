#pragma once

#include "ir/region.h"

#include <llvm/ADT/StringExtras.h>

namespace approxcc {

/// The generated name that serves a region.
inline std::string symbolOf(const Region& region) {
  std::string name = region.name;
  std::erase_if(name, [](char c) { return !llvm::isAlnum(c) && c != '_'; });
  return "approxcc_" + name + "_" + region.fingerprint;
}

} // namespace approxcc
