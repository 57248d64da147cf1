#include "nvcc/mentions.h"

#include "nvcc/lexer.h"
#include "nvcc/preprocessed.h"
#include "support/process.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

#include <set>

namespace approxcc::nvcc {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

/// After `#pragma`, `_Pragma("` or a macro such as `DO_PRAGMA(`.
bool hasMisspeltPragma(StringRef code) {
  for (const StringRef keyword : {"ragma", "RAGMA"})
    for (std::size_t at = code.find(keyword); at != StringRef::npos; at = code.find(keyword, at + 1))
      if (isMisspeltApprox(
              code.drop_front(at).drop_while(isWordCharacter).ltrim(" \t(\"").take_while(isWordCharacter)))
        return true;
  return false;
}

/// Any macro can make a pragma of the word `approx`. PTX's `ex2.approx` and words like `approximate` cannot be one.
bool hasWordApprox(StringRef code) {
  constexpr StringRef kWord = "approx";
  for (std::size_t at = code.find(kWord); at != StringRef::npos; at = code.find(kWord, at + 1)) {
    const std::size_t end = at + kWord.size();
    const bool startsWord = at == 0 || (!isWordCharacter(code[at - 1]) && code[at - 1] != '.');
    if (startsWord && (end == code.size() || !isWordCharacter(code[end]))) return true;
  }
  return false;
}

bool hasOutsideComments(Sign hasSign, StringRef code) {
  if (!hasSign(code)) return false;
  std::string bare(code);
  Lexer lexer(code);
  while (const auto token = lexer.next())
    if (token->kind == TokenKind::Comment)
      bare.replace(token->offset, token->text.size(), token->text.size(), ' ');
  return hasSign(bare);
}

std::vector<std::string> valuesOf(const std::vector<std::string>& flags,
                                  std::initializer_list<StringRef> options) {
  std::vector<std::string> values;
  for (std::size_t index = 0; index < flags.size(); ++index) {
    StringRef flag = flags[index];
    if (!llvm::any_of(options, [&](StringRef option) { return flag.consume_front(option); })) continue;
    if (!flag.empty())
      values.push_back(flag.str());
    else if (index + 1 < flags.size())
      values.push_back(flags[++index]);
  }
  return values;
}

std::vector<Path> implicitDirectories() {
  std::vector<Path> directories = {"/usr/local/include", "/usr/include"};
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"})
    if (const auto list = environmentVariable(variable))
      for (const StringRef directory : llvm::split(*list, ':'))
        directories.emplace_back(directory.empty() ? "." : directory.str());
  return directories;
}

class Search {
public:
  Search(const std::vector<Path>& candidates, const Path& workingDirectory, const std::vector<Path>& trusted)
      : trusted(trusted) {
    for (const Path& candidate : candidates) {
      Path directory = workingDirectory / candidate;
      const auto isSame = [&](const Path& other) { return isSameFile(directory, other); };
      if (isDirectory(directory) && llvm::none_of(trusted, isSame) && llvm::none_of(directories, isSame))
        directories.push_back(std::move(directory));
    }
  }

  /// Adds the name from every directory, not only the first, which covers `#include_next` too.
  void addHeader(const std::string& name) {
    if (!searchedNames.insert(name).second) return;
    for (const Path& directory : directories) {
      // Some systems link the toolkit's headers into /usr/local/include.
      const auto isSame = [&](const Path& other) { return isSameFile(directory / name, other / name); };
      if (llvm::none_of(trusted, isSame)) addFile(directory / name);
    }
  }

  void addFile(const Path& file) {
    std::error_code error;
    if (!isRegularFile(file)) return;
    // A link's quoted includes are looked up beside the link, so only its directory may be resolved.
    Path resolved = fs::canonical(fs::absolute(file).parent_path(), error) / file.filename();
    if (seen.insert(resolved).second) pending.push_back(std::move(resolved));
  }

  bool finds(Sign sign) {
    while (!pending.empty()) {
      const Path file = pending.back();
      pending.pop_back();
      const auto buffer = llvm::MemoryBuffer::getFile(file.string());
      if (!buffer) continue;
      const StringRef code = (*buffer)->getBuffer();
      if (hasOutsideComments(sign, code) || !followIncludes(code, file.parent_path())) return true;
    }
    return false;
  }

private:
  /// False if an include's name is not written out.
  bool followIncludes(StringRef code, const Path& directory) {
    constexpr StringRef kKeyword = "include";
    for (std::size_t at = code.find(kKeyword); at != StringRef::npos; at = code.find(kKeyword, at + 1)) {
      if (!code.take_front(at).rtrim(" \t").ends_with("#")) continue;
      StringRef rest = code.drop_front(at + kKeyword.size());
      rest.consume_front("_next");
      rest = rest.ltrim(" \t");
      const bool quoted = rest.consume_front("\"");
      if (!quoted && !rest.consume_front("<")) {
        if (isInComment(code, at)) continue;
        return false;
      }
      const std::string name = rest.take_front(rest.find_first_of("\">\n")).str();
      if (quoted) addFile(directory / name);
      addHeader(name);
    }
    return true;
  }

  static bool isInComment(StringRef code, std::size_t offset) {
    Lexer lexer(code);
    while (const auto token = lexer.next())
      if (token->end() > offset) return token->kind == TokenKind::Comment;
    return false;
  }

  std::vector<Path> trusted;
  std::vector<Path> directories;
  std::set<std::string> searchedNames;
  std::set<Path> seen;
  std::vector<Path> pending;
};

} // namespace

std::vector<Path> includeDirectories(const std::vector<std::string>& flags) {
  const auto values = valuesOf(flags, {"-I", "-isystem", "-iquote", "-idirafter"});
  return {values.begin(), values.end()};
}

bool namesApproxcc(StringRef code) {
  return code.contains("approxcc") || code.contains("__APPROXCC__") || hasWordApprox(code) ||
         hasMisspeltPragma(code);
}

bool mayMention(Sign hasSign, const std::string& source, const std::vector<std::string>& preprocessorFlags,
                const Path& workingDirectory, const std::vector<Path>& trusted) {
  for (const std::string& definition : valuesOf(preprocessorFlags, {"-D"}))
    if (hasSign(StringRef(definition).split('=').second)) return true;

  std::vector<Path> directories = includeDirectories(preprocessorFlags);
  llvm::append_range(directories, implicitDirectories());
  Search search(directories, workingDirectory, trusted);
  for (const std::string& header : valuesOf(preprocessorFlags, {"-include", "-imacros"})) {
    if (hasSign(header)) return true;
    search.addFile(workingDirectory / header);
    search.addHeader(header);
  }
  search.addFile(workingDirectory / source);
  return search.finds(hasSign);
}

} // namespace approxcc::nvcc
