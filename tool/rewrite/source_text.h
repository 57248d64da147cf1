#pragma once

#include "ir/region.h"

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace approxcc {

// The user's words and macros in generated code.

/// The generated name that serves a region.
std::string symbolOf(const Region& region);

std::string stringLiteral(llvm::StringRef words);

/// Text that cannot end a line comment, continue it, or start another kind.
std::string commentText(std::string words);

/// Lines that the macros do not reach.
std::string withMacrosHidden(const std::string& code, const std::vector<std::string>& macros);

} // namespace approxcc
