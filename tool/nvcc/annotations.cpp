#include "nvcc/annotations.h"

#include "nvcc/mentions.h"
#include "nvcc/preprocessed.h"
#include "nvcc/preprocessor.h"
#include "nvcc/shell.h"
#include "support/error.h"

#include <future>
#include <set>

namespace approxcc::nvcc {
namespace {

std::vector<Path> toolkitHeaders(const Build& build) {
  std::string flags;
  for (const char* name : {"INCLUDES", "SYSTEM_INCLUDES"})
    if (const auto variable = build.variables.find(name); variable != build.variables.end())
      flags += variable->second + " ";
  std::vector<Path> directories = includeDirectories(splitWords(flags));
  // Makefiles export a variable named INCLUDES too, and nvcc adds to it.
  std::erase_if(directories, [&](const Path& directory) {
    return !directory.lexically_normal().string().starts_with(build.toolkitRoot.string() + "/");
  });
  return directories;
}

bool holdsPragma(const Build& build, const Pass& pass) {
  try {
    return countPragmas(preprocess(build, pass)) > 0;
  } catch (const Error&) {
    return false;
  }
}

} // namespace

bool mayUseApproxcc(const Build& build) {
  const std::vector<Path> trusted = toolkitHeaders(build);
  std::set<std::string> searched;
  // The passes of one source differ only in nvcc's own macros, which the search ignores.
  const auto mentions = [&](const std::string& source, const Words& flags) {
    return searched.insert(source).second &&
           mayMentionApproxcc(source, flags, build.workingDirectory, trusted);
  };
  for (const Pass& pass : build.passes)
    if (mentions(pass.source, pass.preprocessorFlags)) return true;
  for (const HostSource& host : build.hostSources)
    if (mentions(host.source, host.flags)) return true;
  return false;
}

std::vector<std::size_t> annotatedPasses(const Build& build) {
  const std::vector<Path> trusted = toolkitHeaders(build);
  std::map<std::size_t, std::future<bool>> answers;
  for (std::size_t index = 0; index < build.passes.size(); ++index) {
    const Pass& pass = build.passes[index];
    if (!pass.isHost() &&
        mayMentionApproxcc(pass.source, pass.preprocessorFlags, build.workingDirectory, trusted))
      answers[index] = std::async(std::launch::async, holdsPragma, std::cref(build), std::cref(pass));
  }
  std::vector<std::size_t> annotated;
  for (auto& [index, answer] : answers)
    if (answer.get()) annotated.push_back(index);
  return annotated;
}

} // namespace approxcc::nvcc
