#include "analysis/effects/effects.h"

#include <gtest/gtest.h>

namespace approxcc {
namespace {

TEST(Assembly, ArithmeticOnItsOwnOperandsHasNoEffect) {
  for (const char* ptx :
       {"tanh.approx.f32 %0, %1;", "{ .reg .pred p; setp.gt.f32 p, %1, 0f00000000; @!p mov.f32 %0, %1; }",
        "{.reg.b16 low, high; mov.b32 {low, high}, %1; mov.b16 %0, high;}",
        "{ .reg .b32 %%r<2>; mov.b32 %%r1, %1; not.b32 %0, %%r1; }",
        "add.cc.u32 %0, %2, %3; addc.u32 %1, 0, 0;",
        "// bar.sync\n vadd4.u32.u32.u32.sat %0, %1, %2.b0123, %3; /* ld; */"})
    EXPECT_TRUE(isArithmetic(ptx)) << ptx;
}

TEST(Assembly, AnythingElseMayHaveOne) {
  for (const char* ptx :
       {"mov.u32 %0, %%laneid;", "mov.u32 %0, %clock;", "mov.u32 %0, %%tid.x;", "ld.global.f32 %0, [%1];",
        "neg.f32 %0, %1; st.global.f32 [%2], %0;", "{ .reg .pred p; @p trap; }", "again: bra again;",
        "unheard.of %0;", "addc.u32 %0, %1, 0;", "mov.f32 %0, fromAnotherStatement;",
        "{ .reg .b32 clock; mov.u32 %0, %%clock; }"})
    EXPECT_FALSE(isArithmetic(ptx)) << ptx;
}

TEST(EffectPolicy, RefusesByNameAllThatItDoesNotTolerate) {
  using enum EffectPolicy::Analysis;
  for (const EffectPolicy::Analysis analysis : {Call, Kernel, Contraction}) {
    const EffectPolicy policy{analysis, {Effect::Print}};
    const Finding print{Effect::Print, "printf", "output"},
        clock{Effect::Other, "clock", "a use of the clock"};
    EXPECT_FALSE(policy.objectionTo({Finding(), print}));
    EXPECT_TRUE(llvm::StringRef(policy.objectionTo({print, clock}).value_or("")).contains("'clock'"));
    // One with no row of its own would be explained as a call of the toolkit.
    for (const Effect effect : llvm::enum_seq_inclusive(Effect::Assembly, Effect::TemporaryWithDestructor,
                                                        llvm::force_iteration_on_noniterable_enum))
      EXPECT_FALSE(
          llvm::StringRef(policy.objectionTo(Finding{effect, "x", "WHAT"}).value_or("WHAT")).contains("WHAT"))
          << static_cast<int>(effect);
  }
}

} // namespace
} // namespace approxcc
