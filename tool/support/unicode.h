#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace approxcc {

inline constexpr llvm::StringRef kUtf8Mark = "\xef\xbb\xbf";
/// Reads well after a cause for bytes that are no text.
inline constexpr const char* kUnmarkedUtf16 = "if it is UTF-16 without a byte order mark, save it as UTF-8";

bool hasUtf16Mark(llvm::StringRef bytes);

/// Takes text that has the mark. Throws Error if it is damaged.
std::string fromUtf16(llvm::StringRef bytes);

} // namespace approxcc
