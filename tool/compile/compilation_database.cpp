#include "compile/compilation_database.h"

#include "nvcc/toolkit.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/StringSaver.h>

#include <array>
#include <optional>

namespace approxcc {
namespace {

constexpr std::array<llvm::StringLiteral, 7> kOutputSwitches = {
    "-c",
    "--compile",
    "-MD",
    "-MMD",
    "-MP",
    "--generate-dependencies-with-compile",
    "--generate-nonsystem-dependencies-with-compile"};
constexpr std::array<llvm::StringLiteral, 6> kOutputOptions = {
    "-o", "--output-file", "-MF", "--dependency-output", "-MT", "--dependency-target-name"};

std::vector<std::string> wordsOf(const llvm::json::Object& entry) {
  std::vector<std::string> words;
  if (const llvm::json::Array* arguments = entry.getArray("arguments")) {
    for (const llvm::json::Value& word : *arguments) words.emplace_back(word.getAsString().value_or(""));
    return words;
  }
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char*> tokens;
  llvm::cl::TokenizeGNUCommandLine(entry.getString("command").value_or(""), saver, tokens);
  return {tokens.begin(), tokens.end()};
}

std::optional<CompileCommand> readEntry(const llvm::json::Value& json) {
  const llvm::json::Object* entry = json.getAsObject();
  if (entry == nullptr || !entry->getString("directory") || !entry->getString("file"))
    fail("an entry has no 'directory' or no 'file'");
  CompileCommand command{.directory = entry->getString("directory")->str()};
  command.file = (command.directory / entry->getString("file")->str()).lexically_normal();

  const std::vector<std::string> words = wordsOf(*entry);
  bool sawCompiler = false;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const bool mayBeCompiler =
        llvm::all_of(command.flags, [](auto& flag) { return flag.starts_with("--approx"); });
    if (mayBeCompiler && nvcc::isCompilerName(word)) {
      command.nvcc = Path(word).has_parent_path() ? command.directory / word : Path(word);
      sawCompiler = true;
    } else if (!sawCompiler) {
      sawCompiler = Path(word).filename() == "approxcc";
    } else if (llvm::is_contained(kOutputOptions, word)) {
      ++i;
    } else if (word == "-dc" || word == "--device-c") {
      command.flags.emplace_back("-rdc=true");
    } else if (!llvm::is_contained(kOutputSwitches, word) &&
               (command.directory / word).lexically_normal() != command.file) {
      command.flags.push_back(word);
    }
  }
  return sawCompiler ? std::optional(command) : std::nullopt;
}

} // namespace

std::vector<CompileCommand> parseCompilationDatabase(const std::string& contents) {
  const llvm::json::Value root = unwrap(llvm::json::parse(contents), "it is not valid JSON");
  if (root.getAsArray() == nullptr) fail("it is not a list");
  std::vector<CompileCommand> commands;
  for (const llvm::json::Value& entry : *root.getAsArray())
    if (auto command = readEntry(entry)) commands.push_back(std::move(*command));
  return commands;
}

std::vector<CompileCommand> readCompilationDatabase(const Path& buildDirectory) {
  const Path file =
      buildDirectory.extension() == ".json" ? buildDirectory : buildDirectory / "compile_commands.json";
  if (!isPresent(file))
    fail("there is no {0}; CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON", file.string());
  try {
    return parseCompilationDatabase(readFile(file));
  } catch (const Error& error) {
    fail("cannot use {0}: {1}", file.string(), error.what());
  }
}

} // namespace approxcc
