#include "cli/commands.h"
#include "nvcc/toolkit.h"
#include "support/error.h"
#include "support/installation.h"
#include "technique/catalogue.h"

#include <llvm/Support/raw_ostream.h>

#include <array>

namespace approxcc {
namespace {

constexpr unsigned kTimeLimitSeconds = 60;

/// What the command prints. Throws Error if it fails.
std::string outputOf(Command command) {

  command.timeLimitSeconds = kTimeLimitSeconds;
  const ProcessResult result = runCaptured(command);
  if (result.status != 0)
    fail("{0} ended with status {1}: {2}", command.arguments.front(), result.status,
         llvm::StringRef(result.errors + result.output).trim().split('\n').first);
  return llvm::StringRef(result.output).trim().str();
}

std::string findInstallation() {
  for (const Path& directory :
       {installation::runtimeHeaders(), installation::templates(), installation::clangResources()})
    if (!isDirectory(directory)) fail("there is no {0}; install approxcc again", directory.string());
  return text("{0}, version {1}", installation::executable().string(), installation::version());
}

std::string findNvcc() {
  const Path path = nvcc::find();
  const std::string version = outputOf(nvcc::command(path, {"--version"}));
  return text("{0}, release {1}", path.string(),
              llvm::StringRef(version).split("release ").second.split(',').first);
}

std::string findHostCompiler() {
  const TemporaryDirectory directory;
  const Path source = directory.path() / "empty.cu";
  writeFile(source, "");
  const Path path = nvcc::find();
  // Only this shows that nvcc accepts the compiler and finds its own headers.
  outputOf(nvcc::command(path, {"-E", source}));
  const std::string compiler = nvcc::describeBuild(path, {"-c", source}).hostCompiler;
  return llvm::StringRef(outputOf({.arguments = {compiler, "--version"}})).split('\n').first.str();
}

std::string findTrainer() {
  for (const Technique* technique : techniques()) technique->checkInstalled();
  return text("{0}, run by {1}", installation::trainer().string(), installation::python().string());
}

std::string findGpu() {
  if (!findProgram("nvidia-smi")) fail("there is no nvidia-smi, so no NVIDIA driver");
  std::string gpus = outputOf({.arguments = {"nvidia-smi", "--query-gpu=name", "--format=csv,noheader"}});
  if (gpus.empty()) fail("nvidia-smi lists none");
  for (std::size_t end = gpus.find('\n'); end != std::string::npos; end = gpus.find('\n'))
    gpus.replace(end, 1, ", ");
  return gpus;
}

struct Check {
  const char* name;
  std::string (*find)();
  const char* neededFor;
  bool isRequired;
};

constexpr std::array<Check, 5> kChecks = {{
    {"approxcc", findInstallation, "every build", true},
    {"nvcc", findNvcc, "every build", true},
    {"host compiler", findHostCompiler, "every build", true},
    {"trainer", findTrainer, "fitting; builds with stored models work without it", true},
    {"GPU", findGpu, "profiling, tuning and running programs; fitting and building work without it", false},
}};

} // namespace

int runDoctor() {
  int status = 0;
  for (const Check& check : kChecks) {
    try {
      llvm::outs() << text("{0,-15}found    {1}\n", check.name, check.find());
    } catch (const Error& error) {
      llvm::outs() << text("{0,-15}missing  {1}\n{2,24}needed for {3}\n", check.name, error.what(), "",
                           check.neededFor);
      if (check.isRequired) status = 1;
    }
  }
  return status;
}

} // namespace approxcc
