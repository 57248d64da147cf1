#include "nvcc/stand_in_command.h"

#include "nvcc/toolkit.h"
#include "support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Program.h>

namespace approxcc::nvcc {
namespace {

namespace fs = std::filesystem;

constexpr const char* kWithoutProfile = "--dont-use-profile";

Path realProgram(const Build& build, const std::string& name) {
  llvm::SmallVector<llvm::StringRef> directories;
  for (const char* variable : {"CICC_PATH", "_HERE_", "PATH"})
    if (const auto value = build.variables.find(variable); value != build.variables.end())
      llvm::StringRef(value->second).split(directories, ':', -1, /*KeepEmpty=*/false);
  const auto found = llvm::sys::findProgramByName(name, directories);
  if (!found) fail("the CUDA toolkit at {0} has no {1}", build.toolkitRoot.string(), name);
  return *found;
}

/// What the build's compiler is, or runs in the end.
Path realNvcc(const Build& build) {
  return fs::absolute(build.workingDirectory / build.variables.at("_HERE_")) / "nvcc";
}

/// An nvcc whose own directory holds the stand-ins, and links to all else that lies beside the real one.
Path nvccAmongStandIns(const Build& build, const Stage& stage) {
  for (const Path& neighbour : fs::directory_iterator(realNvcc(build).parent_path()))
    if (const Path link = stage.standIns() / neighbour.filename(); !fs::exists(link))
      fs::create_symlink(neighbour, link);
  return stage.standIns() / "nvcc";
}

/// Whether the build's compiler is a wrapper that changes what nvcc does. A cache does not.
bool needsWrapper(const Build& build) {
  if (isSameFile(findProgram(build.nvcc).value_or(build.nvcc), realNvcc(build))) return false;
  return describeBuild(realNvcc(build), build.arguments, build.workingDirectory).steps != build.steps;
}

/// A wrapper may hand a flag that it does not know to the host compiler.
bool passesOn(const Build& build, const std::string& flag) {
  Words arguments = build.arguments;
  arguments.insert(arguments.begin(), flag);
  return !llvm::StringRef(describeBuild(build.nvcc, arguments, build.workingDirectory).steps).contains(flag);
}

/// A folder for PATH, whose `nvcc` runs without its profile.
Path addProfilelessNvcc(const Path& nvcc, const Stage& stage) {
  const Path script = stage.standIns() / "wrapped" / "nvcc";
  writeFile(script, text("#!/bin/sh\nexec {0} {1} \"$@\"\n", quoteWord(nvcc.string()), kWithoutProfile));
  fs::permissions(script, fs::perms::owner_exec, fs::perm_options::add);
  return script.parent_path();
}

} // namespace

/// Without its profile, nvcc takes the profile's variables from the environment, and so runs our stand-ins.
Command commandWithStandIns(const Build& build, const Stage& stage) {
  for (const char* name : {kHostFrontEnd, kDeviceFrontEnd}) stage.addStandIn(name, realProgram(build, name));
  const Path nvcc = build.prefersOwnDirectory ? nvccAmongStandIns(build, stage) : realNvcc(build);
  const bool isWrapped = needsWrapper(build);

  Command result = command(isWrapped ? build.nvcc : nvcc, build.arguments);
  result.workingDirectory = build.workingDirectory;
  auto& environment = result.environment = build.variables;
  environment.try_emplace("PATH", environmentVariable("PATH").value_or(""));
  environment["PATH"].insert(0, stage.standIns().string() + ":");
  if (!isWrapped || passesOn(build, kWithoutProfile))
    result.arguments.insert(result.arguments.begin() + 1, kWithoutProfile);
  else
    environment["PATH"].insert(0, addProfilelessNvcc(nvcc, stage).string() + ":");
  if (isWrapped) environment["CCACHE_DISABLE"] = "1";
  environment["CICC_PATH"] = stage.standIns().string();
  environment[kStageVariable] = stage.path().string();
  // The host compiler reads these sources itself, pragmas and all.
  if (!build.hostSources.empty()) environment["INCLUDES"] += " -Wno-unknown-pragmas";
  return result;
}

} // namespace approxcc::nvcc
