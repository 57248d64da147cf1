#pragma once

#include "model/candidate.h"
#include "region/edits.h"

#include <string>
#include <vector>

/// The code that is put around a region. The original stays where it is, and runs whenever that code falls through.
namespace approxcc {

/// One instantiation of a region, and the generated name that serves it.
struct Served {
  const Region* region = nullptr;
  std::string symbol;
  /// Null when calls are recorded.
  const Candidate* candidate = nullptr;
};

/// Each takes instantiations of one pragma's region, at least one.
std::vector<Insertion> approximatingSite(const std::vector<Served>& instantiations);
std::vector<Insertion> recordingSite(const std::vector<Served>& instantiations);

} // namespace approxcc
