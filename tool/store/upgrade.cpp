
#include "store/store.h"
#include "store/tuning/record.h"
#include "support/error.h"

#include <llvm/Support/JSON.h>

namespace approxcc {

std::vector<Path> upgradeStore(const Path& store) {
  std::vector<Path> upgraded;
  const auto upgrade = [&](const Path& file, int version, const auto& reprint) {
    if (file.extension() != ".json") return;
    try {
      const std::string contents = readFile(file);
      if (versionOf(parseVersioned(contents, version)) == version) return;
      writeFile(file, reprint(contents));
      upgraded.push_back(file);
    } catch (const Error& error) {
      fail("cannot use {0}: {1}", file.string(), error.what());
    }
  };
  for (const Path& file : filesIn(store))
    upgrade(file, kRegionFileVersion,
            [](const std::string& old) { return printRegionFile(parseRegionFile(old)); });
  for (const Path& file : filesIn(store / "tuning"))
    upgrade(file, tuning::kRecordVersion,
            [](const std::string& old) { return tuning::printRecord(tuning::parseRecord(old)); });
  return upgraded;
}

} // namespace approxcc
