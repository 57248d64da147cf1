#include "nvcc/standard_folders.h"

#include "nvcc/mentions.h"
#include "nvcc/preprocessor.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace approxcc::nvcc {

// Under -v, g++ and Clang list their folders one to a line, after a space: the user's, the C++ library's, and the C
// library's. The compiler's own stands before or after the C++ library's. The lines round the list may be translated.
StandardFolders standardFolders(const Build& build, const Words& flags) {
  const ProcessResult result =
      runStep(build, joinWords({build.hostCompiler}) + " " + joinWords(flags) + " -v /dev/null");
  const std::vector<Path> given = includeDirectories(flags);
  StandardFolders folders;
  std::vector<std::string> compilers;
  bool isPastCxx = false;
  for (llvm::StringRef line : llvm::split(result.errors, '\n')) {
    if (!line.consume_front(" ")) continue;
    const Path folder = build.workingDirectory / line.str();
    const auto isSame = [&](const Path& other) { return isSameFile(folder, build.workingDirectory / other); };
    if (std::error_code error; !std::filesystem::is_directory(folder, error) || llvm::any_of(given, isSame))
      continue;
    const bool isOfCxx = isPresent(folder / "cstddef");
    if (folders.ofCxx.empty() && !isOfCxx) continue;
    const bool isCompilers = isPresent(folder / "stdarg.h");
    isPastCxx |= isCompilers || (!isOfCxx && isPresent(folder / "stdio.h"));
    (isCompilers ? compilers : isPastCxx ? folders.ofC : folders.ofCxx).push_back(realPath(folder));
  }
  if (folders.ofC.empty()) return {};
  // Clang brings its own counterparts of most headers there, but not of omp.h or quadmath.h.
  folders.ofC.insert(folders.ofC.end(), compilers.begin(), compilers.end());
  return folders;
}

} // namespace approxcc::nvcc
