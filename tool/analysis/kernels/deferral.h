#pragma once

#include "analysis/parse.h"
#include "analysis/subject.h"
#include "region/deferral.h"

#include <memory>
#include <vector>

namespace approxcc {

/// A source's regions, and the code that each marks.
struct MarkedSource {
  const Parsed& parsed;
  const std::vector<Region>& regions;
  const std::vector<Subject>& subjects;
};

/// Works out whether, and how, the kernel's items can be abandoned at a region and replayed later.
std::shared_ptr<const Deferral>
describeDeferral(const MarkedSource& source, const Kernel& kernel,
                 const std::vector<const clang::FunctionDecl*>& instantiations);

} // namespace approxcc
