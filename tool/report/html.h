#pragma once

#include <llvm/Support/JSON.h>

#include <string>

// Values for templates/report.mustache.
namespace approxcc::report {

/// Any bytes as valid text. Null when empty, so that the template can test for it.
llvm::json::Value shown(const std::string& bytes);

template <class Items, class Convert> llvm::json::Array listOf(const Items& items, Convert convert) {
  llvm::json::Array list;
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

} // namespace approxcc::report
