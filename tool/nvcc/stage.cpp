#include "nvcc/stage.h"

#include "support/hash.h"
#include "support/installation.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace approxcc::nvcc {

void Stage::addStandIn(const std::string& name, const Path& realProgram) const {
  std::filesystem::create_directories(standIns());
  std::filesystem::create_symlink(installation::executable(), standIns() / name);
  std::filesystem::create_symlink(realProgram, directory / name);
}

Path Stage::realProgram(const std::string& name) const {
  return std::filesystem::read_symlink(directory / name);
}

void Stage::addPass(const std::string& source, const std::string& target, const std::string& rewritten,
                    const std::vector<Words>& assemblerOptions) const {
  std::string lines;
  for (const Words& options : assemblerOptions) {
    for (const std::string& option : options) lines += quoteWord(option) + " ";
    lines += '\n';
  }
  writeFile(fileOf(source, target, ".options"), lines);
  writeFile(fileOf(source, target, ".ii"), rewritten);
  writeFile(fileOf(source, target, ".unused"), "");
}

bool Stage::hasUnusedPass() const {
  return std::ranges::any_of(std::filesystem::directory_iterator(directory),
                             [](const Path& file) { return file.extension() == ".unused"; });
}

std::optional<StagedPass> Stage::findPass(const std::string& source, const std::string& target) const {
  StagedPass pass{.rewritten = fileOf(source, target, ".ii")};
  if (!std::filesystem::exists(pass.rewritten)) return std::nullopt;
  std::filesystem::remove(fileOf(source, target, ".unused"));
  const std::string lines = readFile(fileOf(source, target, ".options"));
  for (const llvm::StringRef line : llvm::split(lines, '\n'))
    if (!line.empty()) pass.assemblerOptions.push_back(splitWords(line));
  return pass;
}

Path Stage::fileOf(const std::string& source, const std::string& target, const char* extension) const {
  return directory / (shortHash(source) + "-" + target + extension);
}

} // namespace approxcc::nvcc
