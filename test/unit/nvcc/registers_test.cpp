#include "nvcc/ptx.h"
#include "nvcc/register_cap.h"

#include <gtest/gtest.h>

namespace approxcc::nvcc {
namespace {

constexpr std::string_view kModule = R"(//
.extern .func (.param .b32 result) outside(.param .b32 x);
.global .u32 table[2] = {1, 2};
.func (.param .b32 result) network(.param .b32 x)
{
  // approxcc network
}
.func middle()
{
  { call.uni (r), network, (x); }
}
.visible .entry plain(.param .u64 p)
{
  call.uni (r), outside, (x);
}
.visible .entry inlined(.param .u64 p)
.maxnreg 100
{
{ .reg .b32 t;
}
  // approxcc network
}
.entry indirect()
{
  prototype : .callprototype ()_ ();
  call %rd1, (), prototype;
}
.entry bounded()
.maxntid 256, 1, 1
{
  call.uni middle, ();
}
)";

/// The block sizes that launch, by trial: a quarter of the warps, rounded up, must fit in one partition.
int largestBlock(int registers) {
  const int perWarp = (registers * 32 + 255) / 256 * 256;
  int warps = 32;
  while ((warps + 3) / 4 * perWarp > 16384) --warps;
  return warps * 32;
}

TEST(Ptx, FollowsCallsToGeneratedCode) {
  std::string summary;
  for (const Entry& entry : readEntries(kModule))
    if (entry.isKernel)
      summary += entry.name + (entry.runsGeneratedCode ? " generated" : "") +
                 (entry.makesCalls ? " calls" : "") + (entry.hasLaunchBounds ? " bounds" : "") + " " +
                 std::to_string(entry.registerLimit.value_or(0)) + "\n";
  EXPECT_EQ(summary, "plain calls 0\ninlined generated 100\nindirect generated calls 0\n"
                     "bounded generated calls bounds 0\n");
}

TEST(Ptx, AddsOrReplacesALimit) {
  std::string expected(kModule);
  expected.replace(expected.find("100"), 3, "64");
  expected.insert(expected.find("{\n  prototype"), ".maxnreg 40\n");
  EXPECT_EQ(withRegisterLimits(kModule, {{"inlined", 64}, {"indirect", 40}}), expected);
  EXPECT_NE(withRegisterLimits(kModule, {{"indirect", 40}}, /*areLocal=*/true).find(".local_maxnreg 40\n{"),
            std::string::npos);
}

TEST(Ptx, OnlyAddedKernelsAreLoadedWithTheModule) {
  EXPECT_EQ(withAddedKernelsPreloaded(std::string(kModule)), kModule);
  const std::string module =
      std::string(kModule) + ".entry _Z16approxcc_first_k() {}\n.entry _ZN8approxcc5tiledE() {}";
  EXPECT_EQ(withAddedKernelsPreloaded(module).substr(module.size()),
            "\n.global .align 8 .u64 approxcc_preloaded[2] = {_Z16approxcc_first_k, _ZN8approxcc5tiledE};\n");
}

TEST(Ptx, ReadsTheAssemblersReport) {
  EXPECT_EQ(readRegisterCounts("ptxas info    : Compiling entry function 'a' for 'sm_90'\n"
                               "ptxas info    : Function properties for a\n"
                               "ptxas info    : Used 27 registers, used 0 barriers\n"
                               "ptxas info    : Compiling entry function 'b' for 'sm_90'\n"
                               "ptxas info    : Used 168 registers\n"),
            (RegistersByEntry{{"a", 27}, {"b", 168}}));
}

TEST(RegisterCap, KeepsEveryLaunchAndCostsNoMoreThanItMust) {
  for (int original = 1; original <= 255; ++original)
    for (int rewritten = 1; rewritten <= 255; ++rewritten) {
      const int cap = registerCap(original, rewritten);
      ASSERT_GE(largestBlock(cap), largestBlock(original));
      if (cap < rewritten) {
        ASSERT_LT(largestBlock(cap + 1), largestBlock(original));
      }
    }
}

TEST(RegisterCap, LeavesALightKernelItsOccupancy) {
  EXPECT_EQ(registerCap(200, 20), 32);
  EXPECT_EQ(registerCap(20, 37), 40);
  EXPECT_EQ(registerCap(20, 90), 64);
  EXPECT_EQ(registerCap(140, 180), 168);
}

} // namespace
} // namespace approxcc::nvcc
