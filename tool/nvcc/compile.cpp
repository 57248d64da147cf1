#include "nvcc/compile.h"

#include "nvcc/cache_key.h"
#include "nvcc/listings.h"
#include "nvcc/preprocessed.h"
#include "nvcc/staging.h"
#include "nvcc/stand_in_command.h"
#include "nvcc/toolkit.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/installation.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace approxcc::nvcc {
namespace {

enum class Streams : std::uint8_t { Shown, Captured };

ProcessResult runWithEdits(const Build& build, const EditsByPass& edits, Streams streams,
                           std::vector<Diagnostic>& remarks) {
  const TemporaryDirectory directory;
  const Stage stage(directory.path());
  try {
    remarks = stageEdits(build, edits, stage);
  } catch (const Error& error) {
    return {.status = 1, .errors = error.what()};
  }
  Command nvcc = commandWithStandIns(build, stage);
  nvcc.captureOutput = nvcc.captureErrors = streams == Streams::Captured;
  ProcessResult result = run(nvcc);
  if (result.status == 0 && stage.hasUnusedPass())
    return {.status = 1,
            .errors = text("{0} does not let approxcc stand in for nvcc's front ends", build.nvcc.string())};
  return result;
}

std::string firstError(const ProcessResult& result) {
  const std::string printed = result.errors + result.output;
  for (const llvm::StringRef line : llvm::split(printed, '\n'))
    if (!line.starts_with("#$ ") &&
        (line.contains("error:") || line.contains("error ") || line.contains("fatal")))
      return line.trim().str();
  const llvm::StringRef firstLine = llvm::StringRef(printed).ltrim().split('\n').first;
  return firstLine.empty() ? text("nvcc ended with status {0}", result.status) : firstLine.str();
}

std::string hashOf(const EditsByPass& edits) {
  std::string all;
  for (const auto& [pass, one] : edits) {
    all += one.prelude;
    for (const Insertion& insertion : one.insertions) all += text("{0}{1}", insertion.pragma, insertion.code);
    for (const Redirection& redirection : one.redirections)
      all += text("{0}:{1}{2}", redirection.name.location.line, redirection.name.ordinal, redirection.code);
    for (const KernelEdits& kernel : one.kernels)
      for (const Addition& addition : kernel.additions) all += addition.code;
  }
  return shortHash(all);
}

/// Rewrites each file of `listings`, or `standardOutput`, given the extra dependencies of the sources it lists.
template <class Amend>
void amendListings(const Build& build, const std::vector<Listing>& listings, const Changes& changes,
                   std::string& standardOutput, Amend amend) {
  std::map<std::string, std::set<Path>> dependenciesByFile;
  for (const Listing& listing : listings) {
    std::set<Path>& files = dependenciesByFile[listing.file];
    if (const auto found = changes.dependencies.find(listing.source); found != changes.dependencies.end())
      files.insert(found->second.begin(), found->second.end());
  }
  for (const auto& [name, dependencies] : dependenciesByFile) {
    const Path file = build.workingDirectory / name;
    if (name.empty() || name == "-" || name == "/dev/stdout")
      standardOutput = amend(standardOutput, dependencies);
    else if (std::filesystem::is_regular_file(file))
      writeFile(file, amend(readFile(file), dependencies));
  }
}

void listDependencies(const Build& build, const Changes& changes, std::string& standardOutput) {
  amendListings(build, build.dependencyFiles, changes, standardOutput,
                [](const std::string& depfile, std::set<Path> dependencies) {
                  // A new approxcc generates other code.
                  if (!dependencies.empty())
                    dependencies.insert({installation::executable(), cacheStopper()});
                  return withDependencies(depfile, dependencies);
                });
  amendListings(build, build.preprocessedFiles, changes, standardOutput,
                [&](const std::string& preprocessed, const std::set<Path>& dependencies) {
                  return removePragmas(preprocessed) + dependencyMarkers(dependencies) +
                         cacheKey(build, changes.mode + hashOf(changes.edits));
                });
}

EditsByPass editsToCompile(const Build& build, EditsByPass edits) {
  std::erase_if(edits, [&](const auto& entry) {
    const auto& [pass, one] = entry;
    return build.passes.at(pass).target.empty() ||
           (one.prelude.empty() && one.insertions.empty() && one.kernels.empty());
  });
  return edits;
}

/// Whether there were any.
bool removeKernels(EditsByPass& edits) {
  bool hadKernels = false;
  for (auto& [pass, one] : edits) hadKernels |= !std::exchange(one.kernels, {}).empty();
  return hadKernels;
}

/// Only the attempt that counts is heard, and `edits` become that attempt's.
CompileResult compileOrFallBack(const Build& build, const Changes& changes, EditsByPass& edits) {
  CompileResult outcome;
  ProcessResult result = runWithEdits(build, edits, Streams::Captured, outcome.remarks);
  const auto retry = [&](std::optional<std::string>& failure) {
    std::string error = firstError(result);
    result = runWithEdits(build, edits, Streams::Captured, outcome.remarks);
    if (result.status == 0) failure = std::move(error);
  };
  if (result.status != 0 && removeKernels(edits)) retry(outcome.kernelFailure);
  if (result.status != 0 && !std::exchange(edits, {}).empty()) retry(outcome.rewriteFailure);
  if (result.status == 0) listDependencies(build, changes, result.output);
  llvm::errs() << result.errors;
  (llvm::outs() << result.output).flush();
  outcome.status = result.status;
  return outcome;
}

} // namespace

CompileResult compile(const Build& build, const Changes& changes) {
  if (build.passes.empty() && build.hostSources.empty()) return {.status = runUnchanged(build)};

  Build withoutRun = build;
  const bool runs = std::erase(withoutRun.arguments, "--run") + std::erase(withoutRun.arguments, "-run") > 0;
  EditsByPass edits = editsToCompile(build, changes.edits);
  CompileResult result = compileOrFallBack(withoutRun, changes, edits);
  if (!runs || result.status != 0) return result;

  // The program must run once, and its failure must not pass for the rewrite's.
  result.status = runWithEdits(build, edits, Streams::Shown, result.remarks).status;
  return result;
}

int runUnchanged(const Build& build) {
  Command nvcc = command(build.nvcc, build.arguments);
  nvcc.arguments.insert(nvcc.arguments.begin(), build.launchers.begin(), build.launchers.end());
  nvcc.workingDirectory = build.workingDirectory;
  nvcc.captureOutput = !build.preprocessedFiles.empty() && isRunByCache();
  ProcessResult result = run(nvcc);
  if (!nvcc.captureOutput) return result.status;
  if (result.status == 0)
    amendListings(
        build, build.preprocessedFiles, {}, result.output,
        [&](const std::string& preprocessed, const auto&) { return preprocessed + cacheKey(build, ""); });
  (llvm::outs() << result.output).flush();
  return result.status;
}

void removeOutputs(const Build& build) {
  std::error_code ignored;
  for (const std::string& output : build.outputs)
    if (const Path file = build.workingDirectory / output;
        std::filesystem::is_regular_file(std::filesystem::symlink_status(file, ignored)))
      std::filesystem::remove(file, ignored);
}

} // namespace approxcc::nvcc
