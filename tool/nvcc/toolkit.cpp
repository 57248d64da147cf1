#include "nvcc/toolkit.h"

#include "nvcc/shell.h"
#include "support/error.h"
#include "support/installation.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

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

bool isApproxcc(const Path& program) {
  std::error_code error;
  return fs::equivalent(program, installation::executable(), error) ||
         fs::canonical(program, error).filename() == "approxcc";
}

/// NVIDIA's PyPI packages keep their libraries in lib/, while their nvcc looks in lib64/.
std::optional<Path> overlookedLibraries(const Path& nvcc) {
  const Path root = findProgram(nvcc.string()).value_or(nvcc).parent_path().parent_path();
  std::error_code error;
  if (fs::exists(root / "lib64", error) || !fs::exists(root / "lib/libcudart_static.a", error))
    return std::nullopt;
  return fs::absolute(root / "lib");
}

} // namespace

Path find() {
  for (const Path& directory : searchedDirectories()) {
    const Path candidate = directory / "nvcc";
    if (llvm::sys::fs::can_execute(candidate.string()) && !isApproxcc(candidate))
      return fs::absolute(candidate);
  }
  fail("cannot find nvcc: put it on PATH, set CUDA_HOME, or install approxcc with its [nvcc] extra");
}

bool isCompilerName(const std::string& argument) {
  return !argument.starts_with('-') && Path(argument).filename() == "nvcc";
}

Command command(const Path& nvcc, const std::vector<std::string>& arguments) {
  Command result{.arguments = arguments};
  result.arguments.insert(result.arguments.begin(), nvcc.string());
  if (const auto libraries = overlookedLibraries(nvcc))
    result.environment["LIBRARIES"] =
        environmentVariable("LIBRARIES").value_or("") + " " + quoteWord("-L" + libraries->string());
  return result;
}

} // namespace approxcc::nvcc
