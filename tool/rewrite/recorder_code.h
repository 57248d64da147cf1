#pragma once

#include "ir/edits.h"
#include "ir/translation_unit.h"

#include <string>

namespace approxcc {

/// Defines the type `symbol` at global scope, for `approxcc::record<symbol>` of <approxcc/record.h>.
std::string recorderCode(const Region& region, const std::string& symbol);

/// The edits for the host pass of a source whose device passes record calls: it does not link without them.
/// They have no insertions, and do not depend on the regions, so `unit` may be that of any pass.
/// `trial` is any one-line name that is new for each profile. The program reports it to `runProfiled`.
Edits recorderHostEdits(const TranslationUnit& unit, const std::string& trial);

} // namespace approxcc
