#pragma once

#include <string>

namespace llvm::json {
class Object;
} // namespace llvm::json

namespace approxcc {

/// Parses a file's text: an object whose "version" is at most `newestVersion`. Throws Error otherwise.
llvm::json::Object readVersionedObject(const std::string& contents, int newestVersion);

/// LLVM's parser recurses, so a text of brackets would overflow the stack.
bool nestsTooDeeply(const std::string& json);

} // namespace approxcc
