#pragma once

#include "program/selection.h"
#include "store/tuning/record.h"
#include "support/error.h"
#include "tune/search/options.h"

#include <set>

namespace approxcc {

/// A region to be tuned. The same code in several files is one subject, and gets one setting.
struct Tunable {
  std::string key;
  /// One for each file in a store.
  std::vector<FoundRegion> places;
  bool canDefer = false;
  tuning::Coverage coverage = {.withoutDifferences = false};
  /// The keys of the regions that it runs.
  std::set<std::string> inner;

  [[nodiscard]] const FoundRegion& found() const { return places.front(); }
  [[nodiscard]] const Region& region() const { return *found().region; }
};

/// All regions that are not refused, and a warning for each that is. Throws Error if there is none.
/// Only trials that are judged by the program's result, `isEndToEnd`, may approximate differences.
std::vector<Tunable> subjectsOf(const std::vector<Source>& sources, bool isEndToEnd, Reporter& reporter);

/// The user's build left out a region whose callees lie in other sources.
class CalleesUnseen : public Error {
public:
  using Error::Error;
  static constexpr const char* kReason =
      "it calls code of another source, which a compile of one file does not see; compile them in one "
      "command, give the build a compile_commands.json and depfiles, or move that code to a header";
};

/// Drops the variants that the program does not hold, such as those of other targets.
/// Throws Error if it holds no variant of some region.
void keepBuilt(std::vector<Tunable>& subjects, const std::set<std::string>& built);

/// The regions, each with only its exact option.
tuning::Space exactSpaceOf(const std::vector<Tunable>& subjects);

/// The name for a new record of these regions.
std::string recordNameOf(const std::vector<Tunable>& subjects);

/// Writes the record to the subjects' stores, and its selected choice to their files.
/// Throws Error, before any change, if one of its regions is not among them.
void storeRecord(const tuning::Record& record, const std::string& name, const std::vector<Tunable>& subjects);

} // namespace approxcc
