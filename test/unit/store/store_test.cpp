#include "errors.h"
#include "store/fixtures.h"
#include "store/stored_file.h"

#include <gtest/gtest.h>

#include <random>
#include <thread>

namespace approxcc {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

std::string replaced(std::string contents, const std::string& from, const std::string& to) {
  return contents.replace(contents.find(from), from.size(), to);
}

TEST(RegionFile, ReadsVersion1) {
  const RegionFile file = parseRegionFile(version1Text());
  EXPECT_EQ(file.source, "src/line.cu");
  EXPECT_EQ(file.region, "shapes::line");
  EXPECT_EQ(lineModel().layers.at(0).weights.at(0).at(0), 0.75F);
  const Variant& failed = file.variants.at("00000000000000bb");
  EXPECT_TRUE(failed.forced);
  const Status status = failed.fits.at(0)->status({}, {}).value();
  EXPECT_EQ(std::tuple(status.state, status.reason), std::tuple(State::OverBudget, "the best error is 3%"));
  EXPECT_EQ(printRegionFile(parseRegionFile(printRegionFile(file))), printRegionFile(file));
}

TEST(RegionFile, KeepsAVariantThatHasNoFit) {
  const RegionFile file =
      parseRegionFile(printRegionFile({.variants = {{"idle", {.isUnlaunched = true}}, {"tuned", {}}}}));
  EXPECT_TRUE(file.variants.at("idle").isUnlaunched);
  EXPECT_FALSE(file.variants.at("tuned").isUnlaunched);
  EXPECT_MENTIONS(errorOf([] { parseRegionFile(replaced(version1Text(), "\"outcome\"", "\"other\"")); }),
                  "variants[0].outcome");
}

TEST(RegionFile, ReadsVersion2Whole) {
  const std::string contents = readFile(APPROXCC_SOURCE_DIR "/test/unit/store/version2.json");
  const RegionFile file = parseRegionFile(contents, "/project");
  const TunedChoice& tuned = file.variants.begin()->second.tuned.value();
  EXPECT_TRUE(tuned.program.files.contains("/project/scale.h"));
  EXPECT_TRUE(dynamic_cast<const Candidate&>(*tuned.setting.approximation).outputs.at(0).overshoot);
  EXPECT_EQ(printRegionFile(file, "/project"), contents);
}

TEST(RegionFile, RejectsEveryTruncation) {
  const std::string whole = version1Text();
  for (std::size_t size = 0; size <= whole.rfind('}'); ++size)
    EXPECT_THROW(parseRegionFile(whole.substr(0, size)), Error) << size;
}

TEST(RegionFile, MutationsAreRejectedOrSurviveRewriting) {
  const std::string whole = version1Text();
  const std::string alphabet = "0123456789-.e\"[]{},:nx \xff";
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    std::string mutated = whole;
    mutated[random() % whole.size()] = alphabet[random() % alphabet.size()];
    std::string printed;
    if (!errorOf([&] { printed = printRegionFile(parseRegionFile(mutated)); }).empty()) continue;
    EXPECT_EQ(printRegionFile(parseRegionFile(printed)), printed);
  }
}

TEST(RegionFileName, IsSafeAndDistinct) {
  const std::vector<std::string> texts = {"a",          "A",          "a/b",  "a.b",
                                          "a::b",       "../a",       "-a",   "a b",
                                          "operator()", "operator[]", "\xff", std::string(999, 'n')};
  std::set<std::string> names;
  for (const std::string& source : texts)
    for (const std::string& region : texts) {
      const std::string name = llvm::StringRef(regionFileName(source, region)).lower();
      EXPECT_EQ(name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_."), std::string::npos) << name;
      EXPECT_NE(name.front(), '.');
      EXPECT_LT(name.size(), 200U);
      EXPECT_TRUE(names.insert(name).second) << name;
    }
  EXPECT_TRUE(regionFileName("src/put.cu", "finance::put").starts_with("put.cu.finance.put."));
}

class Store : public testing::Test {
protected:
  StoreEntry entry(const std::string& fingerprint = "aa") const {
    return StoreEntry(lineRegion(root / "src/line.cu", fingerprint), root / ".approxcc");
  }

  TemporaryDirectory directory;
  Path root = fs::canonical(directory.path());
  FileTime past = std::chrono::floor<std::chrono::seconds>(FileTime::clock::now() - 1h);
};

TEST_F(Store, IsTheNearestElseAtTheRepositoryRootElseBesideTheFile) {
  const Path source = root / "repo/lib/src/a.cu";
  writeFile(source, "");
  EXPECT_EQ(locateStore(source), root / "repo/lib/src/.approxcc");
  writeFile(root / "repo/.git", "gitdir: elsewhere");
  EXPECT_EQ(locateStore(source), root / "repo/.approxcc");
  fs::create_directory(root / ".approxcc");
  EXPECT_EQ(locateStore(source), root / ".approxcc");
  fs::create_directory(root / "repo/lib/.approxcc");
  EXPECT_EQ(locateStore(source), root / "repo/lib/.approxcc");
}

TEST_F(Store, FindsOneFileHoweverTheSourceIsReachedOrMoved) {
  const Path file = entry().file();
  fs::create_directory_symlink(root / "src", root / "link");
  EXPECT_EQ(StoreEntry(lineRegion(root / "link/line.cu"), root / ".approxcc/").file(), file);
  EXPECT_EQ(StoreEntry(lineRegion(root / "moved/src/line.cu"), root / "moved/.approxcc").file().filename(),
            file.filename());
  EXPECT_EQ(entry().load().source, "src/line.cu");
  EXPECT_FALSE(fs::exists(root / ".approxcc"));
}

TEST_F(Store, CreatesDatedDependenciesOnce) {
  const std::vector<Path> files = entry().createDependencies(past);
  ASSERT_EQ(files.size(), 2U);
  EXPECT_EQ(entry().createDependencies(past + 1min), files);
  for (const Path& file : files) EXPECT_EQ(fs::last_write_time(file), past);
  EXPECT_EQ(readFile(root / ".approxcc/cache/.gitignore"), "*\n");
}

TEST_F(Store, ThatCannotBeCreatedHasNoDependencies) {
  writeFile(root / ".approxcc", "a file in the way");
  EXPECT_TRUE(entry().createDependencies(past).empty());
  EXPECT_NE(errorOf([&] { entry().checkWritable(); }).find("--approx-store"), std::string::npos);
}

TEST_F(Store, DateAdvancesOnlyWhenObjectsAreOutOfDate) {
  const Path file = entry().createDependencies(past).front();
  entry("new").save({}, past + 1min);
  EXPECT_EQ(fs::last_write_time(file), past);
  entry("new").save(lineVariant(), past + 2min);
  EXPECT_EQ(fs::last_write_time(file), past + 2min);
  entry("missed").noteBuiltUnfitted();
  entry("missed").save({}, past + 3min);
  EXPECT_EQ(fs::last_write_time(file), past + 3min);
  entry("by fit").save({});
  EXPECT_GT(fs::last_write_time(file), past + 3min);
}

TEST_F(Store, ParallelSavesKeepEveryVariantUntilPruned) {
  std::vector<std::jthread> writers;
  writers.reserve(16);
  for (int i = 0; i < 16; ++i)
    writers.emplace_back([one = entry(std::to_string(i))] { one.save(lineVariant()); });
  writers.clear();
  EXPECT_EQ(entry().load().variants.size(), 16U);
  EXPECT_EQ(entry().prune({"3", "absent"}), 15U);
  EXPECT_EQ(printRegionFile({.variants = entry().load().variants}),
            printRegionFile({.variants = {{"3", lineVariant()}}}));
}

TEST_F(Store, NamesDamagedFilesAndNeverOverwritesThem) {
  const std::string good = version1Text();
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "not valid JSON"},
      {replaced(good, "  \"source", "<<<<<<< HEAD\n  \"source"), "merge conflict"},
      {replaced(good, "\"version\": 1", "\"version\": 3"), "newer approxcc"},
      {replaced(good, "\"choice\": 0", "\"choice\": 1"), "candidate at choice"},
      {replaced(good, "000bb", "000aa"), "two variants"},
      {std::string(1'000'000, '['), "nests"},
  };
  const StoreEntry one = entry();
  for (const auto& [contents, cause] : cases) {
    writeFile(one.file(), contents);
    const std::string message = errorOf([&] { one.save({}); });
    EXPECT_NE(message.find(one.file().string()), std::string::npos) << message;
    EXPECT_NE(message.find(cause), std::string::npos) << message;
    EXPECT_THROW(std::ignore = one.prune({}), Error);
    std::ignore = one.createDependencies(past);
    EXPECT_EQ(readFile(one.file()), contents);
  }
  fs::resize_file(one.file(), kMaxStoredBytes + 1);
  EXPECT_NE(errorOf([&] { std::ignore = one.load(); }).find("larger than 64 MiB"), std::string::npos);
}

} // namespace
} // namespace approxcc
