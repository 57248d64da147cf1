#include "pipeline/upgrade.h"

#include "store/store.h"
#include "support/error.h"
#include "tuning/record_json.h"

#include <llvm/Support/JSON.h>

#include <set>

namespace approxcc {
namespace {

std::set<Path> jsonFilesIn(const Path& folder) {
  std::set<Path> files;
  std::error_code ignored;
  for (const Path& file : std::filesystem::directory_iterator(folder, ignored))
    if (file.extension() == ".json") files.insert(file);
  return files;
}

} // namespace

std::vector<Path> upgradeStore(const Path& store) {
  std::vector<Path> upgraded;
  const auto upgrade = [&](const Path& file, int version, const auto& reprint) {
    try {
      const std::string contents = readFile(file);
      if (readVersionedObject(contents, version).getInteger("version") == version) return;
      writeFile(file, reprint(contents));
      upgraded.push_back(file);
    } catch (const Error& error) {
      fail("cannot use {0}: {1}", file.string(), error.what());
    }
  };
  for (const Path& file : jsonFilesIn(store))
    upgrade(file, kRegionFileVersion,
            [](const std::string& old) { return printRegionFile(parseRegionFile(old)); });
  for (const Path& file : jsonFilesIn(store / "tuning"))
    upgrade(file, tuning::kRecordVersion,
            [](const std::string& old) { return tuning::printRecord(tuning::parseRecord(old)); });
  return upgraded;
}

} // namespace approxcc
