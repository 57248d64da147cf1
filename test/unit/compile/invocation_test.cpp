#include "compile/options.h"
#include "compile/reporter.h"
#include "errors.h"
#include "support/crash_barrier.h"
#include "support/error.h"

#include <gtest/gtest.h>
#include <llvm/Support/raw_ostream.h>

#include <cstdlib>

namespace approxcc {
namespace {

using Words = std::vector<std::string>;

TEST(Options, AreTakenFromAmongNvccsArguments) {
  Words arguments = {"-c", "--approx-store", "my models", "a.cu", "--approx-force", "-DX=--approx-off"};
  const Options options = withFlags({.strict = true, .store = "old"}, takeOwnFlags(arguments), "/build");
  EXPECT_EQ(arguments, (Words{"-c", "a.cu", "-DX=--approx-off"}));
  EXPECT_EQ(options.store, "/build/my models");
  EXPECT_TRUE(options.force && options.strict && !options.off);
}

TEST(Options, WrongFlagsAreUsageErrors) {
  for (const char* flag :
       {"--approx-contrl", "--approx-store", "--approx-store=", "--approx-off=0", "--approx"})
    EXPECT_THROW(withFlags({}, {flag}), UsageError) << flag;
}

TEST(Reporter, PrintsEachDiagnosticOnceAndPromotesOnlyWarnings) {
  std::string printed;
  llvm::raw_string_ostream stream(printed);
  Reporter reporter(stream, /*warningsAreErrors=*/true);
  reporter.report({.severity = Severity::Remark, .message = "fine"});
  EXPECT_FALSE(reporter.hasErrors());
  for (int pass = 0; pass < 2; ++pass)
    reporter.report({.location = {"a.cu", 3, 5}, .message = "bad", .notes = {{{"b.h", 1, 2}, "mend it"}}});
  EXPECT_TRUE(reporter.hasErrors());
  EXPECT_EQ(printed,
            "approxcc: remark: fine\na.cu:3:5: error: bad [--approx-strict]\nb.h:1:2: note: mend it\n");
}

TEST(CrashBarrier, PassesOnTheStatusAndTurnsFailuresIntoErrors) {
  EXPECT_EQ(runBehindCrashBarrier([] { return 3; }), 3);
  EXPECT_THROW(runBehindCrashBarrier([]() -> int { std::abort(); }), Error);
  EXPECT_EQ(errorOf([] { runBehindCrashBarrier([]() -> int { throw std::logic_error("the cause"); }); }),
            "the cause");
}

} // namespace
} // namespace approxcc
