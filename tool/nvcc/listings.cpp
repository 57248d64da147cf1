#include "nvcc/listings.h"

#include "support/error.h"
#include "support/hash.h"

#include <llvm/ADT/StringExtras.h>

namespace approxcc::nvcc {
namespace {

std::string escapedForMake(const Path& file) {
  std::string escaped;
  for (const char character : file.string()) {
    if (character == ' ' || character == '#') escaped += '\\';
    if (character == '$') escaped += '$';
    escaped += character;
  }
  return escaped;
}

std::string escapedForMarker(const Path& file) {
  std::string escaped;
  for (const char character : file.string()) {
    if (character == '"' || character == '\\') escaped += '\\';
    escaped += character;
  }
  return escaped;
}

} // namespace

std::string withDependencies(std::string_view depfile, const std::set<Path>& files) {
  std::string result;
  bool inRule = false;
  for (const llvm::StringRef line : llvm::split(llvm::StringRef(depfile).rtrim('\n'), '\n')) {
    result += line;
    // nvcc writes `target : source`, and -MP's empty rules as `header:`.
    inRule = inRule || line.contains(" : ");
    if (inRule && !line.ends_with("\\")) {
      for (const Path& file : files) result += " \\\n    " + escapedForMake(file);
      inRule = false;
    }
    result += '\n';
  }
  for (const Path& file : files) result += "\n" + escapedForMake(file) + ":\n";
  return result;
}

std::string dependencyMarkers(const std::set<Path>& files) {
  std::string markers;
  for (const Path& file : files) {
    const std::string state = isRegularFile(file) ? shortHash(readFile(file)) : "missing";
    markers += text("# 1 \"{0}\"\n/* {1} */\n", escapedForMarker(file), state);
  }
  return markers;
}

} // namespace approxcc::nvcc
