#pragma once

#include "ir/region.h"
#include "support/error.h"
#include "support/hash.h"

namespace approxcc {

/// Names a matrix region's measurements: 16 hexadecimal digits. They hold every metric, but only for one floor.
inline std::string matrixKey(const Region& region) {
  return shortHash(text("{0} {1:E17}", region.codeHash, region.floor));
}

} // namespace approxcc
