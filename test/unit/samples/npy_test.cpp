#include "formats/npy_header.h"
#include "samples/fixtures.h"
#include "samples/random.h"

#include <cmath>

namespace approxcc {
namespace {

Path dataFile(const char* name) { return Path(APPROXCC_SOURCE_DIR) / "test/unit/samples/data" / name; }

TEST(Npy, ReadsWhatNumPyWrites) {
  for (const char* name : {"plain.npy", "fortran.npy", "mixed.npy"})
    EXPECT_EQ(rowsOf(readUserSamples(dataFile(name), regionWith({"x", "k"})).table),
              (Rows{{0.25, -3, 7}, {1.5, 4, 8}, {-0x1p-20, 100, 9}}))
        << name;
}

TEST(Npy, NestedFieldsAreNamedAsInCpp) {
  EXPECT_EQ(inputsIn(readFile(dataFile("mixed.npy")), {"pair.v[1]"}), (Rows{{-3}, {4}, {100}}));
}

TEST(Npy, APlainArrayMayHoldOutputsThatAreNotAskedFor) {
  EXPECT_EQ(inputsIn(readFile(dataFile("plain.npy")), {"x", "k"}).front(), (std::vector{0.25, -3.0}));
}

TEST(Npy, ErrorsNameTheirCause) {
  const auto errorIn = [](const std::string& contents, const char* name) {
    return errorOf([&] { inputsIn(contents, {name}); });
  };
  const std::string mixed = readFile(dataFile("mixed.npy"));
  EXPECT_MENTIONS(errorIn(readFile(dataFile("plain.npy")), "x"), "3 unnamed columns");
  EXPECT_MENTIONS(errorIn(readFile(dataFile("objects.npy")), "x"), "Python objects");
  EXPECT_MENTIONS(errorIn(mixed, "note"), "'note' does not hold real numbers");
  EXPECT_MENTIONS(errorIn(mixed, "y"), "missing column 'y'");
  EXPECT_MENTIONS(errorIn(mixed.substr(0, mixed.size() - 1), "x"), "ends before the 3 rows");
  EXPECT_MENTIONS(errorIn(npyHeaderFor({"x"}, 50'000'001, ""), "x"), "the limit is 50000000");
  EXPECT_MENTIONS(errorIn(std::string(mixed).replace(6, 1, "\4"), "x"), "version 4");
}

TEST(Npy, ADamagedHeaderGivesRowsOrAnError) {
  Random random(3);
  const std::string alphabet = "'()[]{},:09 <>fiUV\\\xff";
  const std::string original = readFile(dataFile("mixed.npy"));
  int refused = 0;
  for (int round = 0; round < 1000; ++round) {
    std::string contents = original;
    for (int i = 0; i < 2; ++i) contents[random.below(200)] = alphabet[random.below(alphabet.size())];
    refused += errorOf([&] { inputsIn(contents, {"x", "k"}); }).empty() ? 0 : 1;
  }
  EXPECT_GT(refused, 100);
  EXPECT_LT(refused, 1000);
}

TEST(SamplesFile, ReadsTheKeptFileOfTheFormat) {
  const Samples samples = readSamples(dataFile("samples.npy"));
  EXPECT_EQ(samples.table.columns(), sampleColumns(regionWith({"a[i]"}, {"return", "a[i]"})));
  EXPECT_EQ(bytesOf(samples.table.cells()), bytesOf(std::vector{0.5, 2.0, kUnwritten, 1.0, HUGE_VAL, 3.0}));
}

TEST(SamplesFile, WritesWhatNumPyWritesButForAComment) {
  const TemporaryFile file("");
  writeSamples(file.path(), readSamples(dataFile("samples.npy")));
  const std::string ours = readFile(file.path());
  const std::string numpys = readFile(dataFile("samples.npy"));
  EXPECT_EQ(ours.substr(10, ours.find(",)") - 10), numpys.substr(10, numpys.find(",)") - 10));
  EXPECT_EQ(ours.substr(ours.find('\n', 10)), numpys.substr(numpys.find('\n', 10)));
  EXPECT_EQ((ours.find('\n', 10) + 1) % 64, 0U);
}

TEST(SamplesFile, RandomTablesComeBackBitForBit) {
  Random random(4);
  for (int round = 0; round < 50; ++round) {
    std::vector<std::string> names(1 + random.below(128));
    for (std::size_t i = 0; i < names.size(); ++i)
      names[i] = std::vector{"x", "a['\\n'] ", "\xce\xb8", "#\"{0}"}[random.below(4)] + std::to_string(i);
    Samples samples{.table = Table(names), .calls = random.next()};
    for (std::size_t left = random.below(20); left > 0; --left) {
      std::vector<double> row(names.size());
      for (double& cell : row) cell = std::bit_cast<double>(random.next());
      samples.table.append(row);
    }
    samples.boundaryRows = samples.table.rowCount() / 2;
    const TemporaryFile file("");
    writeSamples(file.path(), samples);
    const Samples read = readSamples(file.path());
    EXPECT_EQ(read.table.columns(), names);
    EXPECT_EQ(bytesOf(read.table.cells()), bytesOf(samples.table.cells()));
    EXPECT_EQ(read.boundaryRows, samples.boundaryRows);
    EXPECT_EQ(read.calls, samples.calls);
  }
}

} // namespace
} // namespace approxcc
