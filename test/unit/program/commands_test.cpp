#include "compile/compilation_database.h"
#include "formats/csv_output.h"
#include "program/selection.h"
#include "support/error.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <random>

namespace approxcc {
namespace {

using Words = std::vector<std::string>;

TEST(CsvNumber, IsShort) {
  EXPECT_EQ(csvNumber(0.1F, ScalarType::Float), "0.1");
  EXPECT_EQ(csvNumber(0.1F, ScalarType::Double), "0.10000000149011612");
  EXPECT_EQ(csvNumber(1e6, ScalarType::Integer), "1000000");
  EXPECT_EQ(csvNumber(-0.0, ScalarType::Bool), "0");
  EXPECT_EQ(csvNumber(-NAN, ScalarType::Float), "nan");
  EXPECT_EQ(csvNumber(-INFINITY, ScalarType::Float), "-inf");
  EXPECT_EQ(csvNumber(kUnwritten, ScalarType::Float), "");
  EXPECT_EQ(csvText("a[at(i,\"j\")]"), "\"a[at(i,\"\"j\"\")]\"");
}

TEST(CsvNumber, ReadsBackAsTheSameValue) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 20000; ++trial) {
    const auto wide = std::bit_cast<double>(random());
    const auto narrow = std::bit_cast<float>(static_cast<std::uint32_t>(random()));
    if (std::isnan(wide) || std::isnan(narrow)) continue;
    ASSERT_EQ(std::strtod(csvNumber(wide, ScalarType::Double).c_str(), nullptr), wide);
    ASSERT_EQ(std::strtof(csvNumber(narrow, ScalarType::Float).c_str(), nullptr), narrow);
  }
}

TEST(CompilationDatabase, KeepsTheFlagsOfCudaCommands) {
  const std::vector<CompileCommand> commands = parseCompilationDatabase(R"([
    {"directory": "/b", "file": "/s/host.cpp", "command": "g++ -c /s/host.cpp"},
    {"directory": "/b", "file": "/s/a.cu",
     "command": "ccache approxcc --approx-force /cuda/nvcc -DL=\"x y\" -MD -MF a.d -c ../s/a.cu -o a.o"},
    {"directory": "/b", "file": "c.cu", "arguments": ["/bin/approxcc", "-I", "nvcc", "-dc", "c.cu"]}])");
  ASSERT_EQ(commands.size(), 2U);
  EXPECT_EQ(commands[0].nvcc, "/cuda/nvcc");
  EXPECT_EQ(commands[0].flags, (Words{"--approx-force", "-DL=x y"}));
  EXPECT_EQ(commands[1].nvcc, "");
  EXPECT_EQ(commands[1].file, "/b/c.cu");
  EXPECT_EQ(commands[1].flags, (Words{"-I", "nvcc", "-rdc=true"}));
  for (const char* bad : {"", "{}", "[1]", "[{\"file\": \"a.cu\"}]"})
    EXPECT_THROW(parseCompilationDatabase(bad), Error) << bad;
}

TEST(Selection, TakesAnyUnambiguousName) {
  const std::vector<Region> regions = {
      {.name = "f", .qualifiedName = "a::f", .signature = "a::f(float)", .location = {"src/x.cu", 1, 1}},
      {.name = "f",
       .qualifiedName = "n::b::f",
       .signature = "n::b::f(float)",
       .location = {"src/x.cu", 5, 1}},
      {.name = "g", .qualifiedName = "g", .signature = "g<1>(float)", .location = {"src/x.cu", 9, 1}},
      {.name = "g", .qualifiedName = "g", .signature = "g<2>(float)", .location = {"src/x.cu", 9, 1}}};
  std::vector<FoundRegion> all;
  all.reserve(regions.size());
  for (const Region& region : regions) all.push_back({.region = &region});

  for (const auto& [name, index] :
       std::map<std::string, int>{{"a::f", 0}, {"b::f", 1}, {"x.cu:5", 1}, {"g<1>(float)", 2}, {"g<2>", 3}})
    EXPECT_EQ(oneRegionNamed(all, name).region, &regions[index]) << name;
  EXPECT_EQ(regionsNamed(all, "g").size(), 2U);
  for (const char* name : {"", "f", "g", "h", ":f"}) EXPECT_THROW(oneRegionNamed(all, name), Error) << name;
}

} // namespace
} // namespace approxcc
