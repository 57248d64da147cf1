#include "program/sources.h"

#include "compile/compilation_database.h"
#include "nvcc/preprocessor.h"
#include "nvcc/toolkit.h"
#include "support/error.h"
#include "support/parallel.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <array>

namespace approxcc {
namespace {

/// `profile` may be given others, to link into its program.
bool isAnalysed(const Path& file) {
  return !llvm::is_contained({".o", ".a", ".so", ".c"}, file.extension().string());
}

/// The given files, and those of the database.
std::vector<CompileCommand> programCommands(const Inputs& inputs) {
  if (!inputs.buildDirectory.empty()) return readCompilationDatabase(inputs.buildDirectory);
  std::vector<CompileCommand> commands;
  for (const std::string& file : inputs.files)
    if (isAnalysed(file)) commands.push_back({.file = file, .flags = inputs.nvccFlags});
  if (commands.size() == 1) llvm::append_range(commands, nearbyCommands({}));
  return commands;
}

void addBuild(Source& source, const Path& compiled) {
  std::vector<std::string> arguments = source.flags;
  if (compiled.extension() != ".cu") arguments.insert(arguments.end(), {"-x", "cu"});
  arguments.push_back(compiled);
  source.build = nvcc::describeBuild(source.nvcc, arguments, source.directory);
  if (const auto& rejection = source.build.rejection)
    fail("nvcc rejects the flags: {0}", llvm::StringRef(*rejection).trim());
  std::erase_if(source.build.passes, [&](const nvcc::Pass& pass) {
    return !isSameFile(source.directory / pass.source, compiled);
  });
}

void addAnalysis(Source& source, const Inputs& inputs) {
  Analysis analysis =
      analysePasses(source.build, [&] { return programCommands(inputs); }, source.options.store);
  source.passes = std::move(analysis.passes);
  source.diagnostics = std::move(analysis.diagnostics);
  // A source that does not preprocess shows no pragma, which must not pass for having none.
  if (source.passes.empty() && !source.isIncluded) checkPreprocesses(source.build);
}

Source sourceFromFlags(const std::string& file, const Inputs& inputs) {
  Source source{.file = file, .options = inputs.options(), .nvcc = nvcc::find(), .flags = inputs.nvccFlags};
  addBuild(source, file);
  return source;
}

Source sourceFromCommand(const std::string& file, const Inputs& inputs, const CompileCommand& command) {
  Source source{.file = file,
                .isIncluded = !isSameFile(file, command.file),
                .nvcc = command.nvcc.empty() ? nvcc::find() : nvcc::behindApproxcc(command.nvcc),
                .flags = command.flags,
                .directory = command.directory};
  const Options builds = withFlags(optionsFromEnvironment(), takeOwnFlags(source.flags), command.directory);
  source.options = withFlags(builds, inputs.ownFlags);
  llvm::append_range(source.flags, inputs.nvccFlags);
  addBuild(source, command.file);
  return source;
}

bool hasRegions(const Source& source) {
  return llvm::any_of(source.passes, [&](const AnalysedPass& pass) {
    return llvm::any_of(pass.unit.regions, [&](const Region& region) { return source.covers(region); });
  });
}

[[noreturn]] void failAsUncompiled(const std::string& file, const Inputs& inputs) {
  fail("no CUDA command in the compile_commands.json of {0} compiles {1}, or includes a region of it",
       inputs.buildDirectory, file);
}

/// Each command that compiles the file. For a header, every command.
std::vector<Source> sourcesFromDatabase(const std::string& file, const Inputs& inputs,
                                        const std::vector<CompileCommand>& database) {
  const auto compilesFile = [&](const CompileCommand& command) { return isSameFile(file, command.file); };
  const bool isHeader = llvm::none_of(database, compilesFile);
  std::vector<Source> sources;
  for (const CompileCommand& command : database)
    if (isHeader ? isPresent(command.file) : compilesFile(command))
      sources.push_back(sourceFromCommand(file, inputs, command));
  if (sources.empty()) failAsUncompiled(file, inputs);
  return sources;
}

} // namespace

bool Source::covers(const Region& region) const {
  return !isIncluded || isSameFile(region.location.file, file);
}

void checkPreprocesses(const nvcc::Build& build) {
  const auto pass = std::ranges::find_if_not(build.passes, &nvcc::Pass::isHost);
  if (pass == build.passes.end()) return;
  const ProcessResult result = nvcc::runStep(build, pass->preprocessorCommand);
  if (result.status != 0)
    fail("cannot preprocess {0}; give nvcc's flags after '--', or -p BUILD_DIR\n{1}", pass->source,
         llvm::StringRef(result.errors).rtrim());
}

std::vector<Source> describeSources(const Inputs& inputs) {
  const bool hasDatabase = !inputs.buildDirectory.empty();
  const auto database =
      hasDatabase ? readCompilationDatabase(inputs.buildDirectory) : std::vector<CompileCommand>();
  std::vector<Source> sources;
  for (const std::string& file : inputs.files) {
    if (!isRegularFile(file)) fail("no such file: {0}", file);
    if (!isAnalysed(file)) continue;
    if (hasDatabase)
      std::ranges::move(sourcesFromDatabase(file, inputs, database), std::back_inserter(sources));
    else
      sources.push_back(sourceFromFlags(file, inputs));
  }
  return sources;
}

std::vector<Source> analyseSources(const Inputs& inputs, Reporter& reporter) {
  std::vector<Source> sources = describeSources(inputs);
  inParallel(sources.size(), [&](std::size_t index) { addAnalysis(sources[index], inputs); });
  std::erase_if(sources, [](const Source& source) { return source.isIncluded && !hasRegions(source); });
  for (const std::string& file : inputs.files)
    if (isAnalysed(file) && std::ranges::count(sources, file, &Source::file) == 0)
      failAsUncompiled(file, inputs);
  for (const Source& source : sources)
    for (const Diagnostic& diagnostic : source.diagnostics) reporter.report(diagnostic);
  if (reporter.hasErrors()) fail("the annotations have errors");
  return sources;
}

} // namespace approxcc
