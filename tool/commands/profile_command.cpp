#include "commands/commands.h"

#include "commands/selection.h"
#include "pipeline/compile.h"
#include "pipeline/sample_cache.h"
#include "pipeline/status.h"
#include "pipeline/trial.h"
#include "profile/profile.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace approxcc {
namespace {

void sampleRanges(const FoundRegion& found, Reporter& reporter) {
  const Region& region = *found.region;
  try {
    if (const auto obstacle = whyNotSampled(region))
      fail("{0}; record its calls with 'approxcc profile {1} --run COMMAND'", *obstacle, found.source->file);
    const StoreEntry entry = found.entry();
    const FileLock lock = entry.lockForFitting();
    const SampleCache cache(region, entry);
    const Samples samples = cache.sampleRanges(cache.sampler(found.pass->hostCompiler), /*seed=*/0);
    llvm::outs() << text("{0}: {1} samples of its ranges, in {2}\n", displayName(region),
                         samples.table.rowCount(), displayPath(cache.rangesFile(0)).string());
  } catch (const Error& error) {
    reporter.report({.severity = Severity::Error,
                     .location = region.location,
                     .message = text("cannot sample '{0}': {1}", displayName(region), error.what())});
  }
}

/// Compiles the files into one program, with the flags of the first.
Path buildProgram(const Inputs& inputs, const Source& first, const Trial& trial) {
  const Path program = trial.scratch() / "program";
  std::vector<std::string> arguments = first.flags;
  for (const std::string& file : inputs.files)
    arguments.push_back(first.directory.empty() ? Path(file) : std::filesystem::absolute(file));
  arguments.insert(arguments.end(), {"-o", program});
  if (compileBuild(nvcc::describeBuild(first.nvcc, arguments, first.directory), first.options,
                   trial.name()) != 0)
    fail("cannot build a program from {0}; if it needs more, give the command that builds it with --build",
         llvm::join(inputs.files, ", "));
  return program;
}

void runBuildCommand(const std::string& command, const std::vector<FoundRegion>& regions,
                     const Trial& trial) {
  for (const FoundRegion& found : regions) found.entry().stampTrial(trial.name());
  const int status =
      run({.arguments = {"sh", "-c", "exec >&2\n" + command}, .environment = trial.environment()}).status;
  if (status != 0) fail("the --build command ended with status {0}", status);
}

/// The path reaches the shell in a variable, so that none of its characters means anything there.
Command shellCommand(const std::string& command, const Path& program) {
  constexpr const char* kVariable = "APPROXCC_PROGRAM";
  std::string script;
  char quote = 0;
  for (std::size_t i = 0; i < command.size(); ++i) {
    if (command.compare(i, 2, "{}") == 0) {
      const std::string reopen = quote != 0 ? std::string(1, quote) : "";
      script += text("{0}\"${1}\"{0}", reopen, kVariable);
      ++i;
      continue;
    }
    const char c = command[i];
    script += c;
    if (c == '\\' && quote != '\'' && i + 1 < command.size())
      script += command[++i];
    else if (c == quote)
      quote = 0;
    else if (quote == 0 && (c == '\'' || c == '"'))
      quote = c;
  }
  return {.arguments = {"sh", "-c", script}, .environment = {{kVariable, program}}};
}

void storeProfile(const FoundRegion& found, const Samples& recorded, Reporter& reporter) {
  const Region& region = *found.region;
  Samples profile = recorded;
  if (recorded.table.rowCount() != 0) {
    const StoreEntry entry = found.entry();
    const FileLock lock = entry.lockForFitting();
    const Path file = SampleCache(region, entry).profileFile();
    if (std::error_code ignored; std::filesystem::exists(file, ignored))
      profile = mergeProfiles(region, {readSamples(file), recorded});
    writeSamples(file, profile);
    llvm::outs() << text("{0}: {1} samples of {2} calls, in {3}\n", displayName(region),
                         profile.table.rowCount(), profile.calls, displayPath(file).string());
  }
  for (const Diagnostic& diagnostic : checkProfile(region, profile)) reporter.report(diagnostic);
}

void recordCalls(const Inputs& inputs, const ProfileArguments& arguments,
                 const std::vector<FoundRegion>& regions, Reporter& reporter) {
  if (regions.front().source->options.off) fail("nothing can be recorded under --approx-off");
  std::vector<Region> recorded;
  for (const FoundRegion& found : regions) {
    found.entry().createCache();
    recorded.push_back(*found.region);
  }

  const Trial trial;
  Command command{.arguments = {"sh", "-c", arguments.run}};
  if (arguments.build.empty())
    command = shellCommand(arguments.run, buildProgram(inputs, *regions.front().source, trial));
  else
    runBuildCommand(arguments.build, regions, trial);
  // The command may build, too.
  command.environment.merge(trial.environment());

  const ProfiledRun result = runProfiled(command, recorded, trial.name(), regions.front().entry().cache());
  for (const std::string& warning : result.warnings) reporter.report({.message = warning});
  for (const auto& [found, samples] : llvm::zip_equal(regions, result.samples))
    storeProfile(found, samples, reporter);
  if (!arguments.build.empty())
    llvm::errs() << "approxcc: note: the program stays instrumented until the next build\n";
}

} // namespace

int runProfile(const Inputs& inputs, const ProfileArguments& arguments) {
  Reporter reporter(llvm::errs(), inputs.options().strict);
  const std::vector<Source> sources = analyseSources(inputs, reporter);
  std::vector<FoundRegion> regions;
  for (const FoundRegion& found : distinctRegions(sources)) {
    const Region& region = *found.region;
    if (region.refusal)
      reporter.report(explain(region, statusOf(region, found.source->file, found.source->options)));
    else
      regions.push_back(found);
  }
  if (regions.empty()) fail("there is no region to profile");

  if (arguments.run.empty())
    for (const FoundRegion& found : regions) sampleRanges(found, reporter);
  else
    recordCalls(inputs, arguments, regions, reporter);
  return reporter.hasErrors() ? 1 : 0;
}

} // namespace approxcc
