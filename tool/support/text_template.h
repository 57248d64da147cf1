#pragma once

#include <llvm/Support/JSON.h>

#include <string>

namespace approxcc {

/// Renders templates/NAME.mustache. Values are inserted as they are, with no HTML escaping.
std::string renderTemplate(llvm::StringRef name, llvm::json::Object values);

/// The values of both.
llvm::json::Object with(llvm::json::Object values, std::initializer_list<llvm::json::Object::KV> more);

/// As `renderTemplate`, with every value escaped for HTML unless it stands in three braces.
std::string renderHtmlTemplate(llvm::StringRef name, llvm::json::Object values);

} // namespace approxcc
