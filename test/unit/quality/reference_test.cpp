#include "data_file.h"
#include "errors.h"
#include "quality/reference.h"

#include <llvm/ADT/StringExtras.h>

#include <array>

namespace approxcc {
namespace {

/// Any further run prints what the second did.
Reference referenceOf(std::string_view first, std::string_view second,
                      QualityMetric metric = QualityMetric::L2) {
  const auto runAgain = [&] { return parseStandardOutput(second); };
  return Reference(parseStandardOutput(first), runAgain(), {.metric = metric}, runAgain);
}

Reference referenceOf(const ProgramOutput& output, QualityMetric metric = QualityMetric::L2) {
  return Reference(output, output, {.metric = metric}, [&] { return output; });
}

/// Expects just these runs to be asked for.
Reference referenceOfRuns(const std::vector<std::string>& runs) {
  std::size_t made = 2;
  Reference reference(parseStandardOutput(runs[0]), parseStandardOutput(runs[1]), {},
                      [&] { return parseStandardOutput(runs.at(made++)); });
  EXPECT_EQ(made, runs.size());
  return reference;
}

double errorIn(const Reference& reference, std::string_view printed) {
  return reference.errorOf(parseStandardOutput(printed));
}

std::string notesOf(const Reference& reference) { return llvm::join(reference.notes(), "\n"); }

TEST(Reference, ComparesTheSignsOfAccounts) {
  EXPECT_EQ(errorIn(referenceOf("net 12.5", "net 12.5"), "net (12.5)"), 2);
  EXPECT_EQ(errorIn(referenceOf("net 12.5-", "net 12.5-"), "net 12.5"), 2);

  // Parentheses that are no sign change no error.
  const Reference aside = referenceOf("skew (2.5)", "skew (2.5)");
  EXPECT_DOUBLE_EQ(errorIn(aside, "skew (3.0)"), 0.2);
  EXPECT_EQ(errorIn(aside, "skew (-2.5)"), 2);
  const char* list = "(100) 3\n(101) 0\n(102) 4\n";
  EXPECT_DOUBLE_EQ(errorIn(referenceOf(list, list), "(100) 3\n(101) 1\n(102) 4\n"), 0.2);
}

TEST(Reference, LeavesOutTimings) {
  for (const char* pattern :
       {"price 2.5\nkernel: {0} ms\n", "price=2.5 time={0}", "took {0}s: 2.5", "2.5 ({0} GB/s)",
        "name,value,gpuTime\nput,2.5,{0}\n", "Running now\nelapsed_s {0}\n2.5"}) {
    SCOPED_TRACE(pattern);
    const Reference reference = referenceOf(text(pattern, 12.25), text(pattern, 12.75));
    EXPECT_EQ(reference.noise(), 0);
    EXPECT_MENTIONS(notesOf(reference), "holds timings");
    std::string trial = text(pattern, 0.5);
    EXPECT_DOUBLE_EQ(errorIn(reference, trial.replace(trial.find("2.5"), 3, "3.0")), 0.2);
  }
  // Coarse timings often agree.
  for (const char* pattern : {"took {0}", "kernel: {0} ms", "GPU time {0}", "{0} GB/s", "wall clock {0}"}) {
    const auto printed = [&](double timing) { return "2.5\n" + text(pattern, timing); };
    const Reference reference = referenceOfRuns({printed(0.12), printed(0.12)});
    EXPECT_EQ(errorIn(reference, printed(0.01)), 0) << pattern;
    EXPECT_MENTIONS(notesOf(reference), "did not vary but are plainly named as timings");
  }
  EXPECT_MENTIONS(errorOf([] { referenceOf("12 ms", "13 ms"); }), "line 1 ('# ms'), and nothing else");

  std::string result;
  for (int i = 0; i < 100; ++i) result += text("{0}.5\n", i);
  EXPECT_EQ(errorIn(referenceOf(result + "in 0.53", result + "in 0.55"), result + "in 0.01"), 0);
}

TEST(Reference, LeavesOutATimingThatRepeatsByChance) {
  const Reference fine = referenceOfRuns({"2.5 took 11.515 ms", "2.5 took 11.515 ms", "2.5 took 11.379 ms"});
  EXPECT_EQ(fine.noise(), 0);
  EXPECT_DOUBLE_EQ(errorIn(fine, "3.0 took 0.5 ms"), 0.2);
  EXPECT_MENTIONS(notesOf(fine), "holds timings");

  const char* coarse = "2.5 time 0.12";
  EXPECT_DOUBLE_EQ(errorIn(referenceOfRuns({coarse, coarse, coarse, "2.5 time 0.13"}), "3.0 time 9"), 0.2);
}

TEST(Reference, LeavesOutEachTimingThatVariesInAnyRun) {
  const auto printed = [](double setUp, double kernel) {
    return text("price 2.5\nset-up {0:F3} ms\nkernel {1:F3} ms", setUp, kernel);
  };
  const Reference reference =
      referenceOfRuns({printed(11.515, 20.125), printed(11.379, 20.125), printed(11.515, 20.375)});
  EXPECT_EQ(errorIn(reference, printed(1, 2)), 0);
}

TEST(Reference, LeavesOutALongColumnOfCoarseTimings) {
  const auto printed = [](int milliseconds) {
    std::string table = "price,elapsed_ms\n";
    for (int row = 0; row < 20; ++row) table += text("2.5,{0}\n", milliseconds);
    return table;
  };
  EXPECT_EQ(errorIn(referenceOfRuns({printed(12), printed(12), printed(13)}), printed(1)), 0);
}

TEST(Reference, ComparesAndNamesATimeThatNeverVaries) {
  for (const char* pattern : {"echo delay: {0} ms", "GPU arrival time {0} s", "duration {0}", "{0} ns"}) {
    const std::string steady = text(pattern, 12.25);
    const Reference reference = referenceOfRuns({steady, steady, steady, steady});
    EXPECT_EQ(errorIn(reference, text(pattern, 24.5)), 1) << pattern;
    EXPECT_MENTIONS(notesOf(reference), "compared as results: line 1");
    EXPECT_MENTIONS(errorOf([&] { referenceOfRuns({steady, steady, "1 2"}); }),
                    "two exact runs cannot be compared");
  }
}

TEST(Reference, SaysWhichNumbersANoteMeans) {
  const std::string table = notesOf(
      referenceOf("delay_ms,elapsed_ms\n2.5,1.5\n3.5,1.5", "delay_ms,elapsed_ms\n2.5,1.75\n3.5,1.25"));
  EXPECT_MENTIONS(table, "not compared: number 2 ('elapsed_ms') of line 2");
  EXPECT_MENTIONS(table, "as results: number 1 ('delay_ms') of line 2");
  EXPECT_MENTIONS(notesOf(referenceOf("x=2.5 time=1\nx=3.5 time=2", "x=2.5 time=3\nx=3.5 time=4")),
                  "not compared: number 2 of line 1 ('x=# time=#') and those that read the same");

  std::array<std::string, 2> runs = {"2.5\n", "2.5\n"};
  for (char stage = 'a'; stage <= 'l'; ++stage) {
    runs[0] += text("stage {0} took 1.5\n", stage);
    runs[1] += text("stage {0} took 2.5\n", stage);
  }
  EXPECT_MENTIONS(notesOf(referenceOf(runs[0], runs[1])), "line 11 ('stage j took #'), and 2 more");
}

TEST(Reference, NeedsOnlyTwoRunsWhereNoTimingIsInDoubt) {
  EXPECT_EQ(referenceOfRuns({"price 2.5", "price 2.5"}).noise(), 0);
  EXPECT_EQ(referenceOfRuns({"2.5 took 11.515 ms", "2.5 took 11.379 ms"}).noise(), 0);
}

TEST(Reference, KeepsResultsThatOnlyLookLikeTimings) {
  for (const char* label : {"arrival time", "US price", "option's price", "S ="}) {
    const auto printed = [&](const char* value) { return text("{0} {1}", label, value); };
    EXPECT_NEAR(errorIn(referenceOf(printed("2.5"), printed("2.5000001")), printed("3")), 0.2, 1e-12)
        << label;
  }
  std::string column = "kernel,x\n";
  for (int i = 0; i < 20; ++i) column += "0.5,0.25\n";
  EXPECT_GT(referenceOf(column + "1e-9,0.25", column + "2e-9,0.25").noise(), 0);
  const char* spikes = "spike at 1.5 ms\nspike at 2.5 ms\nspike at 4.5 ms\n";
  EXPECT_EQ(errorIn(referenceOf(spikes, spikes, QualityMetric::MaxAbs), "1.5\n2.5\n5\n"), 0.5);
}

TEST(Reference, ReportsNoiseAndVaryingText) {
  const Reference reference = referenceOf("at 10:00:01\nprice 2.5", "at 10:00:03\nprice 2.75");
  EXPECT_DOUBLE_EQ(reference.noise(), 0.1);
  EXPECT_MENTIONS(notesOf(reference), "count as noise: line 2 ('price #')");
  EXPECT_MENTIONS(notesOf(reference), "only its numbers are compared: line 1");
  EXPECT_EQ(notesOf(referenceOf("price 2.5", "price 2.5")), "");
  EXPECT_MENTIONS(notesOf(referenceOf("0 1.5", "0 1.5", QualityMetric::MaxRel)), "--floor");
}

TEST(Reference, LetsNoCountOrOpacityHideAnError) {
  const char* counted = "paths 1000000 price 2.5";
  EXPECT_DOUBLE_EQ(errorIn(referenceOf(counted, counted), "paths 1000000 price 3"), 0.2);
  EXPECT_NEAR(errorIn(referenceOf(counted, counted), "paths 500000 price 2.5"), 0.5, 1e-9);
  const char* table = "row,class\n100,3\n101,0\n102,4\n";
  EXPECT_DOUBLE_EQ(errorIn(referenceOf(table, table), "row,class\n100,3\n101,1\n102,4\n"), 0.2);

  const ProgramOutput image = readOutput(dataFile("alpha.png"));
  ProgramOutput brighter = image;
  for (std::size_t i = 0; i < image.values.size(); ++i) brighter.values[i] += i % 4 == 3 ? 0 : 51;
  EXPECT_DOUBLE_EQ(referenceOf(image, QualityMetric::Psnr).errorOf(brighter), 0.2);
}

TEST(Reference, RefusesWhatCannotBeCompared) {
  const Reference reference = referenceOf("1.5\n2.5 nan\n", "1.5\n2.5 nan\n");
  EXPECT_EQ(errorIn(reference, "1.5\n2.5 -nan\n"), 0);
  EXPECT_MENTIONS(errorOf([&] { errorIn(reference, "1.5\nnan nan\n"); }), "NaN on line 2");
  EXPECT_MENTIONS(errorOf([&] { errorIn(reference, "1.5\n2.5\n"); }),
                  "2 numbers, not 3 numbers, from line 2");
  EXPECT_MENTIONS(errorOf([] { referenceOf("1 2", "1"); }), "two exact runs cannot be compared");
  EXPECT_MENTIONS(errorOf([] { referenceOf("nan", "nan"); }), "even in the exact run");

  const ProgramOutput grey = readOutput(dataFile("grey.png"));
  const auto refusal = [&](const char* name) {
    return errorOf([&] { return referenceOf(grey).errorOf(readOutput(dataFile(name))); });
  };
  EXPECT_MENTIONS(refusal("colour.ppm"), "the shape 2 x 4 x 3, not the shape 4 x 6 x 1");
  EXPECT_MENTIONS(refusal("wide.png"), "a white of 65535, not 255");
}

} // namespace
} // namespace approxcc
