#include "ir/draft.h"

#include "support/hash.h"
#include "support/json.h"
#include "support/process.h"

#include <atomic>
#include <cstdlib>

namespace approxcc {
namespace {

constexpr const char* kVariable = "APPROXCC_DRAFT";
constexpr const char* kWithoutCcache = "CCACHE_DISABLE";
constexpr const char* kAnnotations = "annotations.json";
constexpr const char* kStores = "stores";
constexpr const char* kEmptyStores = "empty";
constexpr int kVersion = 1;

std::atomic<bool>& isAsAtFirst() {
  static std::atomic<bool> flag;
  return flag;
}

} // namespace

bool mapMembers(Members& map, Annotation& annotation) {
  std::string file;
  Lines& lines = annotation.lines;
  const bool isRead = map("file", file) && map("first", lines.first) && map("last", lines.last) &&
                      map("braces", lines.needBraces) && map("clauses", annotation.clauses);
  lines.file = llvm::fromHex(file);
  return isRead;
}

Draft::Draft(Path folder) : directory(std::move(folder)), usedCcache(std::getenv(kWithoutCcache) == nullptr) {
  for (const Path& store : filesIn(directory / kStores))
    for (const Path& file : filesIn(store))
      if (file.filename() != "cache") removeIfPresent(file);
  propose({});
  ::setenv(kVariable, directory.c_str(), /*replace=*/1);
  // ccache knows a source by its bytes, and so would take a drafted object for an ordinary one, and the reverse.
  ::setenv(kWithoutCcache, "1", /*replace=*/0);
}

Draft::~Draft() {
  ::unsetenv(kVariable);
  if (usedCcache) ::unsetenv(kWithoutCcache);
  removeIfPresent(directory / kAnnotations);
}

void Draft::propose(const std::vector<Annotation>& annotations) const {
  const auto write = [](json::OStream& stream, const Annotation& annotation) {
    // A path need not be text.
    stream.attribute("file", llvm::toHex(annotation.lines.file.string()));
    stream.attribute("first", annotation.lines.first);
    stream.attribute("last", annotation.lines.last);
    stream.attribute("braces", annotation.lines.needBraces);
    writeText(stream, "clauses", annotation.clauses);
  };
  writeFile(directory / kAnnotations, printVersioned(kVersion, [&](json::OStream& stream) {
              writeObjects(stream, "annotations", annotations, write);
            }));
}

Draft::AsAtFirst::AsAtFirst() { isAsAtFirst() = true; }

Draft::AsAtFirst::~AsAtFirst() { isAsAtFirst() = false; }

std::vector<Annotation> draftedAnnotations() {
  std::vector<Annotation> annotations;
  const auto folder = environmentVariable(kVariable);
  if (!folder) return annotations;
  if (!isRegularFile(Path(*folder) / kAnnotations))
    fail("{0} names {1}, which holds no draft; only 'approxcc suggest' and 'approxcc auto' should set it",
         kVariable, *folder);
  readMembers(parseVersioned(readFile(Path(*folder) / kAnnotations), kVersion),
              [&](Members& map) { return map("annotations", annotations); });
  return annotations;
}

Path draftedStore(const Path& store) {
  const auto folder = environmentVariable(kVariable);
  return folder ? Path(*folder) / (isAsAtFirst() ? kEmptyStores : kStores) / shortHash(store.string())
                : store;
}

} // namespace approxcc
