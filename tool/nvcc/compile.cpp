#include "nvcc/compile.h"

#include "nvcc/listings.h"
#include "nvcc/preprocessed.h"
#include "nvcc/stage.h"
#include "nvcc/staging.h"
#include "nvcc/toolkit.h"
#include "support/error.h"
#include "support/hash.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

namespace approxcc::nvcc {
namespace {

Path realProgram(const Build& build, const std::string& name) {
  llvm::SmallVector<llvm::StringRef> directories;
  for (const char* variable : {"CICC_PATH", "_HERE_", "PATH"})
    if (const auto value = build.variables.find(variable); value != build.variables.end())
      llvm::StringRef(value->second).split(directories, ':', -1, /*KeepEmpty=*/false);
  const auto found = llvm::sys::findProgramByName(name, directories);
  if (!found) fail("the CUDA toolkit at {0} has no {1}", build.toolkitRoot.string(), name);
  return *found;
}

/// An nvcc whose own directory holds the stand-ins, and links to all else that lies beside the real one.
Path nvccAmongStandIns(const Build& build, const Stage& stage) {
  const Path home = std::filesystem::absolute(build.workingDirectory / build.variables.at("_HERE_"));
  for (const Path& neighbour : std::filesystem::directory_iterator(home))
    if (const Path link = stage.standIns() / neighbour.filename(); !std::filesystem::exists(link))
      std::filesystem::create_symlink(neighbour, link);
  return stage.standIns() / "nvcc";
}

/// Without its profile, nvcc takes the profile's variables from the environment, and so runs our stand-ins.
Command commandWithStandIns(const Build& build, const Path& stageDirectory) {
  const Stage stage(stageDirectory);
  for (const char* name : {kHostFrontEnd, kDeviceFrontEnd}) stage.addStandIn(name, realProgram(build, name));

  Command result =
      command(build.prefersOwnDirectory ? nvccAmongStandIns(build, stage) : build.nvcc, build.arguments);
  result.arguments.insert(result.arguments.begin() + 1, "--dont-use-profile");
  result.workingDirectory = build.workingDirectory;
  auto& environment = result.environment = build.variables;
  environment.try_emplace("PATH", environmentVariable("PATH").value_or(""));
  environment["PATH"].insert(0, stage.standIns().string() + ":");
  environment["CICC_PATH"] = stage.standIns().string();
  environment[kStageVariable] = stageDirectory.string();
  // The host compiler reads these sources itself, pragmas and all.
  if (!build.hostSources.empty()) environment["INCLUDES"] += " -Wno-unknown-pragmas";
  return result;
}

enum class Streams : std::uint8_t { Shown, Captured };

ProcessResult runWithEdits(const Build& build, const EditsByPass& edits, Streams streams,
                           std::vector<Diagnostic>& remarks) {
  const TemporaryDirectory directory;
  try {
    remarks = stageEdits(build, edits, Stage(directory.path()));
  } catch (const Error& error) {
    return {.status = 1, .errors = error.what()};
  }
  Command nvcc = commandWithStandIns(build, directory.path());
  nvcc.captureOutput = nvcc.captureErrors = streams == Streams::Captured;
  return run(nvcc);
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
  amendListings(build, build.dependencyFiles, changes, standardOutput, withDependencies);
  amendListings(build, build.preprocessedFiles, changes, standardOutput,
                [&](const std::string& preprocessed, const std::set<Path>& dependencies) {
                  const std::string result = removePragmas(preprocessed) + dependencyMarkers(dependencies);
                  return changes.edits.empty() ? result : result + text("/* {0} */\n", hashOf(changes.edits));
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
  nvcc.workingDirectory = build.workingDirectory;
  return run(nvcc).status;
}

void removeOutputs(const Build& build) {
  std::error_code ignored;
  for (const std::string& output : build.outputs)
    if (const Path file = build.workingDirectory / output;
        std::filesystem::is_regular_file(std::filesystem::symlink_status(file, ignored)))
      std::filesystem::remove(file, ignored);
}

} // namespace approxcc::nvcc
