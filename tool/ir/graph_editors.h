#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <array>

namespace approxcc {

/// Whether the code names a function that reads or changes a graph's kernel nodes. Its caller expects the user's own
/// kernel there.
inline bool namesGraphEditor(llvm::StringRef code) {
  constexpr auto kEditors =
      std::to_array<llvm::StringRef>({"NodeGetParams", "NodeSetParams", "GraphExecUpdate"});
  return llvm::any_of(kEditors, [&](llvm::StringRef part) { return code.contains(part); });
}

} // namespace approxcc
