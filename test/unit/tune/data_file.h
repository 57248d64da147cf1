#pragma once

#include "support/files.h"

namespace approxcc {

inline Path dataFile(const std::string& name) {
  return Path(APPROXCC_SOURCE_DIR) / "test/unit/tune/data" / name;
}

} // namespace approxcc
