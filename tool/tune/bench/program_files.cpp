#include "tune/bench/program_files.h"

#include "nvcc/inclusions.h"
#include "program/commands.h"
#include "store/program_code.h"

#include <llvm/ADT/STLExtras.h>

namespace approxcc {
namespace {

/// The folder of the store, or that of the tuning if it lies further up.
Path projectOf(const Path& source) {
  const Path store = realPath(locateStore(source).parent_path()), here = std::filesystem::current_path();
  return isWithin(store, here) ? here : store;
}

} // namespace

ProgramCode programCodeOf(const Inputs& inputs, bool isBuiltByUser, const std::vector<Tunable>& subjects) {
  const FoundRegion& first = subjects.front().found();
  std::set<Path> files;
  if (!isBuiltByUser) {
    const Source& source = *first.source;
    files = nvcc::usersFiles(
        nvcc::describeBuild(source.nvcc, programArguments(inputs, source, "program"), source.directory));
  }
  const bool hasObjects =
      llvm::any_of(inputs.files, [&](const std::string& file) { return !files.contains(realPath(file)); });
  if (isBuiltByUser || hasObjects) {
    std::set<Path> projects;
    for (const Tunable& subject : subjects)
      for (const FoundRegion& place : subject.places) {
        projects.insert(projectOf(place.region->origin.mainFile));
        files.insert(place.region->origin.files.begin(), place.region->origin.files.end());
      }
    for (const Path& project : projects) files.merge(sourcesUnder(project));
  }
  // Generated headers hold dates and revisions.
  if (const Path build = inputs.buildDirectory; !build.empty())
    if (!isWithin(realPath(first.region->origin.mainFile), realPath(build)))
      std::erase_if(files, [&](const Path& file) { return isWithin(file, realPath(build)); });
  return describeProgram(files, isBuiltByUser ? nullptr : &first.region->origin.macros);
}

} // namespace approxcc
