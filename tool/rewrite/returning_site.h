#pragma once

#include "rewrite/call_site.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace approxcc {

using SiteWriter = llvm::function_ref<std::vector<Insertion>(const std::vector<Served>&)>;

/// Whether the region is a statement that ends by returning a value.
bool isReturningStatement(const Site& site);

/// Such a statement is the rest of its function's body, so it gets what `write` gives to a function.
std::vector<Insertion> returningSite(const std::vector<Served>& instantiations, SiteWriter write);

} // namespace approxcc
