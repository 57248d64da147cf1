#include "approxcc/record/output.h"
#include "samples/fixtures.h"
#include "samples/gpu/profile.h"
#include "samples/recording_hash.h"

namespace approxcc {
namespace {

using namespace recording;

const Region kRegion = regionWith({"x"});

/// What the runtime saves of a shard with one extreme row, one sampled row and one slot that is being written.
std::string savedShard(const Region& region, Word calls, double extreme) {
  const Geometry geometry = geometryFor(UnitState::kWords, UnitState::kTapes);
  const ShardLayout layout{1, 2};
  std::vector<Word> shard(geometry.shardWords);
  const auto fill = [&](unsigned slot, SlotState state, double x) {
    shard[slot] = state;
    shard[slot + 1] = std::bit_cast<Word>(x);
    shard[slot + 2] = std::bit_cast<Word>(2 * x);
  };
  shard[0] = calls;
  fill(layout.extremeSlot(1), kFull, extreme);
  fill(layout.sampleSlot(0), kBusy, 1000);
  fill(layout.sampleSlot(layout.capacity(geometry) - 1), kFull, 3);
  std::vector<Word> words;
  appendBatch(words, recordingKey(region), shard.data(), geometry);
  words.push_back(0);
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(Word)};
}

/// Runs a command that leaves these files, as a profiled program would.
ProfiledRun runLeaving(const std::map<std::string, std::string>& files, const std::string& ending = "true") {
  const TemporaryDirectory source;
  const TemporaryDirectory scratch;
  for (const auto& [name, contents] : files) writeFile(source.path() / name, contents);
  const std::string script = "cp -R \"$0\"/. \"$APPROXCC_RECORD_FOLDER\" && " + ending;
  ProfiledRun result = runProfiled({.arguments = {"sh", "-c", script, source.path()}},
                                   {kRegion, regionWith({"y"})}, "now", scratch.path());
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
  return result;
}

TEST(RunProfiled, MergesWhatTheRuntimeOfEachProcessSaves) {
  const ProfiledRun result = runLeaving({{"trial-a", "now"},
                                         {"calls-a", savedShard(kRegion, 10, 7)},
                                         {"calls-b", savedShard(kRegion, 10, 8)},
                                         {"calls-c", savedShard(regionWith({"other"}), 10, 9)}});
  EXPECT_TRUE(result.warnings.empty());
  EXPECT_EQ(result.samples[0].calls, 20U);
  EXPECT_EQ(result.samples[0].boundaryRows, 2U);
  EXPECT_EQ(rowsOf(result.samples[0].table), (Rows{{3, 6}, {8, 16}, {3, 6}, {3, 6}}));
  EXPECT_EQ(result.samples[1].calls, 0U);
}

TEST(RunProfiled, AFileCutAnywhereIsLeftOutWithAWarning) {
  const std::string whole = savedShard(kRegion, 10, 7);
  std::map<std::string, std::string> files = {
      {"trial-a", "now"}, {"calls-whole", whole}, {"problem-a", "no memory"}};
  for (std::size_t size = 0; size < whole.size(); ++size)
    files["calls-" + std::to_string(size)] = whole.substr(0, size);
  const ProfiledRun result = runLeaving(files);
  EXPECT_EQ(result.samples[0].calls, 10U);
  ASSERT_EQ(result.warnings.size(), 2U);
  EXPECT_EQ(result.warnings[0], "no memory");
  EXPECT_MENTIONS(result.warnings[1], text("{0} processes are lost", whole.size()));
}

TEST(RunProfiled, RefusesAnotherTrialAndAFailedCommand) {
  EXPECT_MENTIONS(errorOf([] { runLeaving({}); }), "no program that was built for this profile");
  EXPECT_MENTIONS(errorOf([] { runLeaving({{"trial-a", "now"}, {"trial-b", "old"}}); }), "full rebuild");
  EXPECT_MENTIONS(errorOf([] { runLeaving({{"trial-a", "now"}}, "exit 3"); }), "status 3");
}

TEST(Geometry, TheWidestRegionFitsInEveryShard) {
  const ShardLayout widest{kMaxInputs, kMaxInputs + kMaxValues};
  for (const Word words : {Word{kMinShardWords}, UnitState::kWords, Word{29'000'001}}) {
    for (const Word tapes : {1, 6, 7, 100, 100000}) {
      const Geometry geometry = geometryFor(words, tapes);
      EXPECT_LE(geometry.offsetOf(geometry.tapeCount, 0), words);
      EXPECT_GE(widest.capacity(geometry), 100U);
      EXPECT_LE(widest.sampleSlot(widest.capacity(geometry)), geometry.shardWords);
    }
  }
}

} // namespace
} // namespace approxcc
