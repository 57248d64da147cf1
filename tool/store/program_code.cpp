#include "store/program_code.h"

#include "nvcc/code_digest.h"
#include "support/error.h"
#include "support/hash.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace approxcc {
namespace {

namespace fs = std::filesystem;

bool isSourceName(const Path& file) {
  return llvm::is_contained({".cu", ".c", ".cc", ".cpp", ".cxx", ".C"}, file.extension().string());
}

bool isHeaderName(const Path& file) {
  return llvm::is_contained({".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc", ".inl", ".ipp", ".tpp"},
                            file.extension().string());
}

bool isMadeByTools(const Path& folder) {
  const auto has = [&](const char* name) { return isPresent(folder / name); };
  return folder.filename().string().starts_with('.') || has("CMakeCache.txt") || has("build.ninja") ||
         has("pyvenv.cfg") || has("conda-meta");
}

} // namespace

ProgramCode describeProgram(const std::set<Path>& files, const std::vector<std::string>* macros) {
  ProgramCode program;
  std::set<std::string, std::less<>> names;
  for (const Path& file : files)
    if (isRegularFile(file)) program.files[file] = nvcc::codeDigest(readFile(file), names);
  if (macros == nullptr) return program;
  std::set<std::string> named;
  for (const std::string& macro : *macros)
    if (names.contains(macro.substr(0, macro.find_first_of("=(")))) named.insert(macro);
  program.macros = shortHash(llvm::join(named, "\n"));
  return program;
}

std::optional<std::string> changeSince(const ProgramCode& tuned, const Origin& origin) {
  if (tuned.files.empty()) return std::nullopt;
  const auto paths = llvm::make_first_range(tuned.files);
  const ProgramCode now =
      describeProgram({paths.begin(), paths.end()}, tuned.macros ? &origin.macros : nullptr);
  for (const auto& [file, hash] : tuned.files) {
    const auto found = now.files.find(file);
    // A header from outside the project lies elsewhere in another checkout. One of its own goes with an #include.
    if (found == now.files.end() && isSourceName(file)) return text("{0} is gone", file.filename().string());
    if (found != now.files.end() && found->second != hash && !nvcc::hadDigest(readFile(file), hash))
      return text("{0} has changed", file.filename().string());
  }
  if (!tuned.macros) return std::nullopt;
  std::set<Path> others(origin.files.begin(), origin.files.end());
  std::erase_if(others, [&](const Path& file) { return tuned.files.contains(file); });
  for (const auto& [file, hash] : describeProgram(others, nullptr).files)
    if (!llvm::is_contained(llvm::make_second_range(tuned.files), hash))
      return text("{0} is no part of it", file.filename().string());
  if (now.macros != tuned.macros) return "its macros from the command line have changed";
  return std::nullopt;
}

std::set<Path> sourcesUnder(const Path& folder) {
  std::set<Path> sources;
  std::error_code ignored;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, ignored),
       end;
       entry != end; entry.increment(ignored)) {
    if (entry->is_directory(ignored) && isMadeByTools(*entry))
      entry.disable_recursion_pending();
    else if (isSourceName(*entry) || isHeaderName(*entry))
      sources.insert(realPath(*entry));
  }
  return sources;
}

bool mapProgramCode(Members& map, ProgramCode& program, const Path& storeParent) {
  const auto readFile = [&](const json::Value& value, std::pair<std::string, std::string>& file,
                            json::Path path) {
    Members members(value, path);
    return members("path", file.first) && members("hash", file.second);
  };
  return map.ifPresent("program", program, [&](const json::Value& value, ProgramCode& code, json::Path path) {
    Members members(value, path);
    std::vector<std::pair<std::string, std::string>> files;
    if (!members("macros", code.macros) || !members("files", files, arrayOf(readFile))) return false;
    for (const auto& [file, hash] : files) code.files[(storeParent / file).lexically_normal()] = hash;
    return true;
  });
}

void writeProgramCode(json::OStream& stream, const ProgramCode& program, const Path& storeParent) {
  if (program.files.empty()) return;
  stream.attributeObject("program", [&] {
    if (program.macros) writeText(stream, "macros", *program.macros);
    writeObjects(stream, "files", program.files, [&](json::OStream& out, const auto& file) {
      writeText(out, "path", file.first.lexically_proximate(storeParent).string());
      writeText(out, "hash", file.second);
    });
  });
}

} // namespace approxcc
