#include "nvcc/toolkit.h"

#include "nvcc/build.h"
#include "support/error.h"
#include "support/installation.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

#include <fstream>

namespace approxcc::nvcc {
namespace {

namespace fs = std::filesystem;

std::vector<Path> searchedDirectories() {
  std::vector<Path> directories;
  const std::string path = environmentVariable("PATH").value_or("");
  for (const llvm::StringRef directory : llvm::split(path, ':'))
    if (!directory.empty()) directories.emplace_back(directory.str());
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"})
    if (const auto root = environmentVariable(variable)) directories.push_back(Path(*root) / "bin");

  std::error_code error;
  const Path python = installation::python();
  if (python.has_parent_path())
    for (const auto& version : fs::directory_iterator(python.parent_path().parent_path() / "lib", error))
      if (version.path().filename().string().starts_with("python3"))
        directories.push_back(version.path() / "site-packages/nvidia/cu13/bin");
  directories.emplace_back("/usr/local/cuda/bin");
  return directories;
}

constexpr const char* kSearchVariable = "APPROXCC_SEARCH";
constexpr const char* kAnswer = "approxcc is not the nvcc that it seeks";

/// It is a link to approxcc, or a script or a cache that starts it.
bool leadsToApproxcc(const Path& program) {
  std::error_code error;
  const Path real = fs::canonical(findProgram(program).value_or(program), error);
  if (error || isPresent(real.parent_path() / "nvcc.profile")) return false;
  if (real == installation::executable()) return true;
  const ProcessResult result =
      runCaptured({.arguments = {program, "--version"}, .environment = {{kSearchVariable, "1"}}});
  return llvm::StringRef(result.output + result.errors).contains(kAnswer);
}

/// Sources and libraries can be executable too.
bool isProgram(const std::string& word) {
  const std::optional<Path> file = word.starts_with('-') ? std::nullopt : findProgram(word);
  if (!file || !fs::is_regular_file(*file) || llvm::StringRef(file->filename().native()).contains(".so") ||
      file->extension() == ".o" || file->extension() == ".cubin")
    return false;
  std::string start(4, '\0');
  std::ifstream(*file).read(start.data(), std::ssize(start));
  return start.starts_with("#!") || start == "\177ELF";
}

/// NVIDIA's PyPI packages keep their libraries in lib/, while their nvcc looks in lib64/.
std::optional<Path> overlookedLibraries(const Path& nvcc) {
  const Path root = findProgram(nvcc.string()).value_or(nvcc).parent_path().parent_path();
  if (isPresent(root / "lib64") || !isPresent(root / "lib/libcudart_static.a")) return std::nullopt;
  return fs::absolute(root / "lib");
}

} // namespace

Path find() {
  for (const Path& directory : searchedDirectories()) {
    const Path candidate = directory / "nvcc";
    if (llvm::sys::fs::can_execute(candidate.string()) && !leadsToApproxcc(candidate))
      return fs::absolute(candidate);
  }
  fail("cannot find nvcc: put it on PATH, set CUDA_HOME, or install approxcc with its [nvcc] extra");
}

std::optional<Path> findUnwrapped() {
  for (const Path& directory : searchedDirectories())
    if (isPresent(directory / "nvcc.profile")) return directory / "nvcc";
  return std::nullopt;
}

Path behindApproxcc(const Path& compiler) { return leadsToApproxcc(compiler) ? find() : compiler; }

bool answersSearch() {
  if (!environmentVariable(kSearchVariable)) return false;
  llvm::outs() << kAnswer << "\n";
  return true;
}

bool isCompilerName(const std::string& argument) {
  const std::string name = Path(argument).filename();
  return !argument.starts_with('-') &&
         (name == "nvcc" || (llvm::StringRef(name).contains("nvcc") && isProgram(argument)));
}

Launch takeLaunch(std::vector<std::string>& arguments) {
  // A bare word such as `make` is rather a mistaken subcommand, unless nvcc follows it.
  auto compiler = llvm::find_if(
      arguments, [](const std::string& word) { return isCompilerName(word) || !isProgram(word); });
  if (compiler == arguments.end() || !isCompilerName(*compiler)) {
    if (compiler == arguments.begin()) return {};
    --compiler;
    if (!Path(*compiler).has_parent_path()) return {};
    if (!llvm::StringRef(versionOf(*compiler)).contains("Cuda compilation tools"))
      fail("{0} is not nvcc; a program in front of nvcc's arguments must be nvcc, or a wrapper or launcher "
           "of it",
           *compiler);
  }
  Launch launch{{arguments.begin(), compiler}, behindApproxcc(*compiler)};
  arguments.erase(arguments.begin(), compiler + 1);
  return launch;
}

std::string versionOf(const Path& nvcc) { return runCaptured(command(nvcc, {"--version"})).output; }

Command command(const Path& nvcc, const std::vector<std::string>& arguments) {
  Command result{.arguments = arguments};
  result.arguments.insert(result.arguments.begin(), nvcc.string());
  if (const auto libraries = overlookedLibraries(nvcc))
    result.environment["LIBRARIES"] =
        environmentVariable("LIBRARIES").value_or("") + " " + quoteWord("-L" + libraries->string());
  return result;
}

} // namespace approxcc::nvcc
