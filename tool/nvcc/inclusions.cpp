#include "nvcc/inclusions.h"

#include "ir/preprocessing.h"
#include "nvcc/line_markers.h"
#include "nvcc/mentions.h"
#include "nvcc/preprocessor.h"
#include "support/installation.h"
#include "support/parallel.h"

#include <llvm/ADT/STLExtras.h>

namespace approxcc::nvcc {
namespace {

bool holdsStandardHeaders(const Path& directory) {
  return llvm::any_of(std::array{"stdio.h", "stddef.h", "bits/types.h", "bits/c++config.h", "cstddef"},
                      [&](const char* name) { return isPresent(directory / name); });
}

/// Tells whose a header is by the directory that it was found in.
class Owners {
public:
  Owners(const Build& build, const std::vector<std::string>& flags) {
    for (const Path& given : includeDirectories(flags)) {
      const Path directory = realPath(build.workingDirectory / given);
      isLibrarys[directory] =
          holdsToolkitHeaders(directory) || directory == realPath(installation::runtimeHeaders());
      if (holdsStandardHeaders(directory)) isLibrarys.erase(directory);
    }
  }

  [[nodiscard]] bool isLibrary(const Path& file, bool isSystemHeader) const {
    const Path real = realPath(file);
    for (const auto& [directory, isOfLibrary] : llvm::reverse(isLibrarys))
      if (isWithin(real, directory)) return isOfLibrary || (isSystemHeader && isStandard(real, directory));
    return isSystemHeader;
  }

private:
  /// A directory such as `/usr` or an environment's root may hold the compiler's own.
  static bool isStandard(const Path& file, const Path& directory) {
    for (Path folder = file.parent_path(); folder != directory; folder = folder.parent_path())
      if (holdsStandardHeaders(folder)) return true;
    return false;
  }

  /// In reverse, a directory comes before those that hold it.
  std::map<Path, bool> isLibrarys;
};

void addUsersFiles(const Inclusion& inclusion, std::set<Path>& files) {
  if (inclusion.isLibrary) return;
  files.insert(realPath(inclusion.file));
  for (const Inclusion& child : inclusion.children) addUsersFiles(child, files);
}

} // namespace

Inclusion inclusionsIn(std::string_view preprocessed, const Build& build, const std::string& source,
                       const std::vector<std::string>& flags) {
  const Owners owners(build, flags);
  // `<built-in>` and the like are entered too, and stand for the file that they are in.
  std::vector<Inclusion> open = {{.file = build.workingDirectory / source}};
  std::vector<bool> isFile;
  Lexer lexer(preprocessed);
  while (const auto token = lexer.next()) {
    const std::optional<LineMarker> marker = readLineMarker(*token);
    if (!marker) continue;
    const bool namesFile = !marker->quotedFile.starts_with("\"<");
    if (marker->entersFile) isFile.push_back(namesFile);
    if (marker->entersFile && namesFile) {
      const Path file = build.workingDirectory / marker->file();
      open.push_back({.file = file,
                      .isLibrary = open.back().isLibrary || owners.isLibrary(file, marker->isSystemHeader)});
    }
    if (!marker->leavesFile || isFile.empty()) continue;
    if (isFile.back()) {
      Inclusion left = std::move(open.back());
      open.pop_back();
      left.line = namesFile ? marker->line - 1 : 0;
      open.back().children.push_back(std::move(left));
    }
    isFile.pop_back();
  }
  return std::move(open.front());
}

std::set<Path> usersFiles(const Build& build) {
  std::vector<HostSource> sources = build.hostSources;
  for (const Pass& pass : build.passes) sources.push_back({pass.source, pass.preprocessorFlags});
  const auto read = [&](const HostSource& each) {
    return inclusionsIn(runPreprocessor(build, each.flags, {"-E", each.source}), build, each.source,
                        each.flags);
  };
  std::set<Path> files;
  for (const Inclusion& source : mapAtOnce(sources, read)) addUsersFiles(source, files);
  return files;
}

} // namespace approxcc::nvcc
