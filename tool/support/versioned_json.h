#pragma once

#include <string>

namespace llvm::json {
class Object;
} // namespace llvm::json

namespace approxcc {

/// Parses a file's text: an object whose "version" is at most `newestVersion`. Throws Error otherwise.
llvm::json::Object readVersionedObject(const std::string& contents, int newestVersion);

} // namespace approxcc
