#pragma once

#include "ir/translation_unit.h"

#include <set>
#include <string>

namespace approxcc {

// What the builds of `profile` and `tune` add. Their programs report the `trial`, a name of one line.

/// Defines the type `symbol` at global scope, for `approxcc::record<symbol>` of <approxcc/record.h>.
std::string recorderCode(const Region& region, const std::string& symbol);

/// For the host pass of a source whose device passes record calls: it does not link without it. `unit` is any pass's.
std::string recorderHostPrelude(const TranslationUnit& unit, const std::string& trial);

/// For the host pass of a source whose launches are timed. The program reports the `keys` of its regions too.
std::string timingHostPrelude(const TranslationUnit& unit, const std::string& trial,
                              const std::set<std::string>& keys);

} // namespace approxcc
