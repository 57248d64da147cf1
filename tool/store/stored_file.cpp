#include "store/stored_file.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Regex.h>

#include <array>

namespace approxcc {
namespace {

/// A reason without the call, or the line of the program's output, that it quotes.
std::string withoutQuotations(const std::string& reason) {
  static const std::array<std::pair<llvm::Regex, const char*>, 4> kQuotations = {
      {{llvm::Regex(", and it is worst at [^;]*;"), ";"},
       {llvm::Regex(", such as .*, and a network"), ", and a network"},
       {llvm::Regex(R"((the build failed|command ended with status [0-9]+( \([^)]*\))?): .*)"), R"(\1)"},
       {llvm::Regex("(the sign of )?the quality command's .*"), "the --quality command gave no loss"}}};
  std::string kept = reason;
  for (const auto& [quotation, replacement] : kQuotations) kept = quotation.sub(replacement, kept);
  return kept;
}

/// Version 1 kept what may be the user's data: in reasons, and as worst calls, of which nothing tells whether they were
/// recorded or made up.
void migrateFromVersion1(json::Value& value) {
  if (json::Array* items = value.getAsArray()) llvm::for_each(*items, migrateFromVersion1);
  json::Object* object = value.getAsObject();
  if (object == nullptr) return;
  if (object->getString("reason") == "it was tuned, and not fitted to its pragma's budget")
    (*object)["outcome"] = "unfitted";
  for (auto& [key, member] : *object) {
    if (llvm::StringRef(key) == "worst" && member.getAsArray())
      member = json::Array();
    else if (llvm::is_contained({"reason", "obstacle", "failure"}, llvm::StringRef(key)) &&
             member.getAsString())
      member = withoutQuotations(member.getAsString()->str());
    else
      migrateFromVersion1(member);
  }
}

} // namespace

json::Value parseStoredFile(const std::string& contents, int newestVersion) {
  if (contents.starts_with("<<<<<<<") || llvm::StringRef(contents).contains("\n<<<<<<<"))
    fail("it holds an unresolved merge conflict");
  json::Value value = parseVersioned(contents, newestVersion);
  if (versionOf(value) == 1) migrateFromVersion1(value);
  return value;
}

std::string readStoredFile(const Path& path) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) fail("{0}", error.message());
  if (!std::filesystem::is_regular_file(status)) fail("it is not a regular file");
  if (std::filesystem::file_size(path, error) > kMaxStoredBytes)
    fail("it is larger than {0} MiB", kMaxStoredBytes >> 20);
  return readFile(path);
}

} // namespace approxcc
