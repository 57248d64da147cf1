#include "analysis/frontend/clang_arguments.h"

#include "support/error.h"
#include "support/installation.h"

#include <llvm/ADT/STLExtras.h>

#include <array>

namespace approxcc {
namespace {

struct Flag {
  std::string name;
  std::string value;
};

std::vector<Flag> preprocessorFlags(const std::vector<std::string>& arguments) {
  constexpr auto kNames = std::to_array<llvm::StringRef>(
      {"-D", "-U", "-I", "-isystem", "-iquote", "-idirafter", "-include", "-std="});
  std::vector<Flag> flags;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    llvm::StringRef argument = arguments[i];
    const auto* name =
        llvm::find_if(kNames, [&](llvm::StringRef known) { return argument.consume_front(known); });
    if (name == kNames.end()) continue;
    flags.push_back(
        {name->str(), argument.empty() && i + 1 < arguments.size() ? arguments[++i] : argument.str()});
  }
  return flags;
}

/// The nearest architecture that Clang knows. It decides only which builtins exist: `__CUDA_ARCH__` is nvcc's.
int knownArchitecture(int architecture) {
  constexpr auto kKnown = std::to_array({120, 100, 90, 89, 86, 80, 75, 70, 61, 60, 53, 52, 50});
  const auto* known = llvm::find_if(kKnown, [&](int version) { return version * 10 <= architecture; });
  return known == kKnown.end() ? kKnown.back() : *known;
}

/// Left to itself, Clang takes the newest libstdc++ that is installed, and the system's C library.
std::vector<std::string> standardLibraryFlags(const StandardFolders& folders) {
  if (folders.ofCxx.empty()) return {};
  std::vector<std::string> flags = {"-nostdlibinc"};
  for (const std::string& folder : folders.ofCxx) flags.insert(flags.end(), {"-stdlib++-isystem", folder});
  for (const std::string& folder : folders.ofC) flags.insert(flags.end(), {"-idirafter", folder});
  return flags;
}

} // namespace

std::vector<std::string> clangArguments(const ParseRequest& request) {
  const Path resources = installation::clangResources();
  std::vector<std::string> arguments = {
      "clang++",
      "-fsyntax-only",
      "-x",
      "cuda",
      "--cuda-device-only",
      "-std=c++17",
      "-Wno-everything",
      "-ferror-limit=0",
      "-fno-spell-checking",
      "-fno-caret-diagnostics",
      "-nocudalib",
      "-Xclang",
      "-target-sdk-version=12.9",
      "--cuda-path=" + request.toolkitRoot,
      text("--cuda-gpu-arch=sm_{0}", knownArchitecture(request.architecture)),
      "-resource-dir",
      resources,
      "-idirafter",
      resources / "fallback",
      "-U__CUDA_ARCH__",
      text("-D__CUDA_ARCH__={0}", request.architecture),
      "-D__APPROXCC__",
      "-idirafter",
      installation::runtimeHeaders(),
      "-include",
      "nvcc_builtins.h"};
  // Clang's code for textures would be a third of a small parse, and their functions are known by name.
  arguments.emplace_back("-D__CLANG_CUDA_TEXTURE_INTRINSICS_H__");
  arguments.emplace_back(R"(-D__nv_tex_surf_handler(...)=asm volatile("" ::: "memory"))");
  llvm::append_range(arguments, standardLibraryFlags(request.preprocessing.standardFolders));
  std::vector<std::string> searchedLast;
  for (const auto& [name, value] : preprocessorFlags(request.preprocessorFlags)) {
    // Clang's own wrapper of cuda_runtime.h defines the one and includes the other.
    if ((name == "-D" && value == "__CUDACC__") || (name == "-include" && value == "cuda_runtime.h"))
      continue;
    if (name == "-std=")
      arguments.push_back(name + value);
    else if (name != "-I" && name != "-isystem")
      arguments.insert(arguments.end(), {name, value});
    else if (holdsToolkitHeaders(value))
      arguments.insert(arguments.end(), {"-isystem", value});
    else
      (name == "-I" ? arguments : searchedLast).push_back("-I" + value);
  }
  llvm::append_range(arguments, searchedLast);
  arguments.insert(arguments.end(), {"--", request.file});
  return arguments;
}

std::vector<std::string> includeFlags(const ParseRequest& request) {
  std::vector<std::string> flags;
  for (const auto& [name, value] : preprocessorFlags(request.preprocessorFlags))
    if (name == "-I" || name == "-isystem") flags.insert(flags.end(), {name, value});
  return flags;
}

std::vector<std::string> systemFolders(const ParseRequest& request) {
  std::vector<std::string> folders;
  for (const auto& [name, value] : preprocessorFlags(request.preprocessorFlags))
    if (name == "-isystem") folders.push_back(value);
  return folders;
}

bool configuresToolkit(llvm::StringRef macro) {
  return macro.starts_with("_") || macro.starts_with("CUDA_") || macro == "NDEBUG";
}

std::vector<std::string> commandLineDefinitions(const ParseRequest& request) {
  std::vector<std::string> definitions;
  for (const auto& [name, value] : preprocessorFlags(request.preprocessorFlags))
    if (name == "-D" && !configuresToolkit(llvm::StringRef(value).split('=').first))
      definitions.push_back(value);
  return definitions;
}

std::vector<std::string> commandLineMacros(const ParseRequest& request) {
  std::vector<std::string> macros;
  for (const std::string& definition : commandLineDefinitions(request))
    if (const std::string macro = definition.substr(0, definition.find_first_of("=("));
        !llvm::is_contained(macros, macro))
      macros.push_back(macro);
  return macros;
}

} // namespace approxcc
