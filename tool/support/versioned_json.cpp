#include "support/versioned_json.h"

#include "support/error.h"

#include <llvm/Support/JSON.h>

namespace approxcc {
namespace {

constexpr int kMaxNesting = 64;

} // namespace

bool nestsTooDeeply(const std::string& json) {
  int depth = 0;
  bool inString = false;
  for (std::size_t i = 0; i < json.size() && depth <= kMaxNesting; ++i) {
    const char c = json[i];
    if (c == '"')
      inString = !inString;
    else if (inString)
      i += c == '\\' ? 1 : 0;
    else if (c == '[' || c == '{')
      ++depth;
    else if (c == ']' || c == '}')
      --depth;
  }
  return depth > kMaxNesting;
}

llvm::json::Object readVersionedObject(const std::string& contents, int newestVersion) {
  if (nestsTooDeeply(contents)) fail("it nests more than {0} levels deep", kMaxNesting);
  llvm::json::Value root = unwrap(llvm::json::parse(contents), "it is not valid JSON");
  llvm::json::Object* object = root.getAsObject();
  const std::int64_t version = object != nullptr ? object->getInteger("version").value_or(0) : 0;
  if (version < 1) fail("it has no 'version'");
  if (version > newestVersion)
    fail("it has version {0}, from a newer approxcc: this one reads up to version {1}", version,
         newestVersion);
  return std::move(*object);
}

} // namespace approxcc
