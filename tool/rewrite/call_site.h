#pragma once

#include "ir/edits.h"
#include "technique/model.h"

#include <map>
#include <string>
#include <vector>

/// The code that is put around a region. The original stays where it is, and runs whenever that code falls through.
namespace approxcc {

/// One instantiation of a region, and the generated name that serves it.
struct Served {
  const Region* region = nullptr;
  std::string symbol;
  /// Null when calls are recorded.
  const Model* model = nullptr;
  /// The site is in a copy of the user's function, and a call that the model does not answer ends its item.
  bool isDeferred = false;
  /// Run-time control watches the calls that run exactly.
  bool isControlled = false;
};

/// The instantiations that each pragma serves.
using Sites = std::map<std::size_t, std::vector<Served>>;

/// Each takes instantiations of one pragma's region, at least one.
std::vector<Insertion> approximatingSite(const std::vector<Served>& instantiations);
std::vector<Insertion> recordingSite(const std::vector<Served>& instantiations);

} // namespace approxcc
