#include "data_file.h"
#include "errors.h"
#include "support/shell.h"
#include "tune/quality/reference.h"

#include <llvm/ADT/StringExtras.h>

namespace approxcc {
namespace {

using Patterns = std::vector<std::string>;

Reference referenceOf(std::string_view printed, const Patterns& ignored = {}) {
  return {parseStandardOutput(printed), {}, Ignored(ignored)};
}

Deviation compare(std::string_view exact, std::string_view trial, const Patterns& ignored = {}) {
  return referenceOf(exact, ignored).compare(parseStandardOutput(trial));
}

std::string complaintAbout(std::string_view first, std::string_view second, const Patterns& ignored = {}) {
  return errorOf([&] { return referenceOf(first, ignored).noiseOf(parseStandardOutput(second), 0.01); });
}

/// `row` is a pattern for a large number that is the same in each run, a small one, and a name.
std::string rows(const char* row, int count, double factor, const char* separator = "\n") {
  std::mt19937 random(count);
  std::vector<std::string> lines;
  for (int i = 0; i < count; ++i) {
    const double large = std::uniform_real_distribution(3000.0, 5000.0)(random);
    const double small = factor * std::uniform_real_distribution(0.25, 0.75)(random);
    std::string& line = lines.emplace_back(row);
    for (const auto& [mark, value] :
         {std::pair("LARGE", text("{0:f2}", large)), std::pair("SMALL", text("{0:f9}", small)),
          std::pair("NAME", text("id{0}", i))})
      if (const std::size_t at = line.find(mark); at != std::string::npos)
        line.replace(at, std::strlen(mark), value);
  }
  return llvm::join(lines, separator);
}

TEST(Reference, LetsNoLargeFieldHideTheErrorOfASmallOne) {
  struct Layout {
    const char *before, *row, *separator, *after, *field;
  };
  for (const auto& [before, row, separator, after, field] : std::initializer_list<Layout>{
           {"spot,delta\n", "LARGE,SMALL", "\n", "", "column 'delta'"},
           {"name;spot;delta\r\n", "NAME;LARGE;SMALL", "\r\n", "", "column 'delta'"},
           {"# name   spot   delta\n", "NAME   LARGE   SMALL", "\n", "", "column 'delta'"},
           {"", "NAME,LARGE,SMALL", "\n", "", "column 3"},
           {"", "LARGE SMALL", "\n", "", "number 2 of '# #'"},
           {"", "spot=LARGE delta=SMALL", "\n", "", "number 2 of 'spot=# delta=#'"},
           {"what,value\n", "spot,LARGE\ndelta,SMALL", "\n", "", "column 'value' of 'delta,#'"},
           {"[", R"({"spot": LARGE, "delta": SMALL})", ", ", "]", "key '[].delta'"},
           {"", R"({"in": {"x": "LARGE"}, "out": {"x": "SMALL"}})", "\n", "", "key 'out.x'"},
           {"Done.\n{\n \"rows\": [\n", "  [\n   LARGE,\n   SMALL\n  ]", ",\n", "\n ]\n}",
            "key 'rows[][1]'"}})
    for (const int count : {65, 300}) {
      const auto printed = [&](double factor) {
        return before + rows(row, count, factor, separator) + after;
      };
      const Deviation deviation = compare(printed(1), printed(1.1));
      EXPECT_NEAR(deviation.error, 0.1, 1e-6) << row;
      EXPECT_EQ(deviation.field, field);
    }
}

TEST(Reference, TellsListsApartByWhatStandsBeforeThem) {
  for (const auto& [first, separator, between, last] : std::initializer_list<std::array<const char*, 4>>{
           {"Spots:\n", "\n", "\nDeltas:\n", ""},
           {"200 spots\n", "\n", "\n200 deltas\n", ""},
           {"", " ", "\n", ""},
           {"[[", ",", "],[", "]]"},
           {"{\"spot\": [\n", ",\n", "], \"delta\": [\n", "]}"}}) {
    const auto printed = [&](double factor) {
      return first + rows("LARGE", 200, 1, separator) + between + rows("SMALL", 200, factor, separator) +
             last;
    };
    EXPECT_NEAR(compare(printed(1), printed(1.1)).error, 0.1, 1e-6) << first << between;
  }
}

TEST(Reference, TakesEachShortAxisAndEachChannelOfAnArray) {
  const auto deviationIn = [](ProgramOutput exact, std::size_t first, std::size_t step, std::size_t count) {
    std::ranges::fill(exact.values, 4000);
    ProgramOutput trial = exact;
    for (std::size_t i = first; i < first + (count * step); i += step)
      exact.values[i] = 1, trial.values[i] = 1.5;
    const Deviation deviation = Reference(exact, {}).compare(trial);
    return text("{0:f3} {1}", deviation.error, deviation.field);
  };
  const std::vector<double> values(600);
  EXPECT_EQ(deviationIn({.values = values, .shape = {200, 3}}, 2, 3, 200), "0.500 column 2");
  EXPECT_EQ(deviationIn({.values = values, .shape = {3, 200}}, 200, 1, 200), "0.500 row 1");
  EXPECT_EQ(deviationIn({.values = values, .shape = {600}, .isRaw = true}, 2, 3, 200), "0.500 ");
  EXPECT_EQ(deviationIn(readOutput(dataFile("alpha.png")), 1, 4, 6), "0.500 the green channel");
  EXPECT_EQ(deviationIn(readOutput(dataFile("fields.npy")), 2, 3, 8), "0.500 field 'f2[1]'");
}

TEST(Reference, ComparesANumberWhateverItIsCalled) {
  for (const char* line : {"cooling took {0} s", "elapsed: {0}", "kernel time {0} ms", "{0} GB/s"}) {
    const Deviation deviation = compare("price 3.5\n" + text(line, 40), "price 3.5\n" + text(line, 42));
    EXPECT_NEAR(deviation.error, 0.05, 1e-12) << line;
    EXPECT_MENTIONS(deviation.ignoreFlag, "--ignore '^");
  }
}

TEST(Reference, ComparesTheSignsOfAccounts) {
  EXPECT_EQ(compare("net 12.5", "net (12.5)").error, 2);
  EXPECT_EQ(compare("net 12.5-", "net 12.5").error, 2);
}

TEST(Ignored, LeavesOutLinesColumnsAndKeys) {
  const auto errorWithout = [](const char* pattern, const char* layout) {
    return compare(text(layout, 10, 1), text(layout, 11, 7), {pattern}).error;
  };
  EXPECT_NEAR(errorWithout("took", "price {0}\nkernel took {1} ms ({1} GB/s)"), 0.1, 1e-12);
  EXPECT_NEAR(errorWithout(R"(^\d+ ms$)", "price {0}\n{1} ms"), 0.1, 1e-12);
  EXPECT_NEAR(errorWithout("^time$", "price={0} time={1}"), 0.1, 1e-12);
  EXPECT_NEAR(errorWithout("time", "price,time\n{0},{1}\n{0},{1}"), 0.1, 1e-12);
  EXPECT_NEAR(errorWithout("time", R"({{"price": {0}, "time": {{"gpu": {1}}})"), 0.1, 1e-12);
  EXPECT_NEAR(errorWithout("timing", "{{\"price\": {0}}\n{{\"event\": \"timing\", \"ms\": {1}}"), 0.1, 1e-12);
  EXPECT_EQ(compare("step 1\nprice 2", "step 1\nstep 2\nprice 2", {"^step"}).error, 0);
}

TEST(Ignored, SaysWhatItLeavesOutAndWhatIsWrong) {
  EXPECT_MENTIONS(referenceOf("price 1\ntook 2 s", {"took"}).notes().at(0), "'took # s'");
  EXPECT_MENTIONS(referenceOf("price 1", {"took"}).notes().at(0), "matches nothing");
  EXPECT_MENTIONS(errorOf([] { referenceOf("price 1 took 2", {"took"}); }), "leaves nothing");
  EXPECT_MENTIONS(errorOf([] { Ignored({"took ("}); }), "'took (' is no regular expression");
  EXPECT_MENTIONS(errorOf([] { Reference(readOutput(dataFile("grey.png")), {}, Ignored({"a"})); }),
                  "works on text");
}

TEST(Noise, StopsWithTheLinesAndAFlagThatWorks) {
  for (const char* layout :
       {"price {0}\nit's  done (in {1} ms) [ok]", "price={0}, time={1}", "n,time\n{0},{1}\n{0},{1}",
        R"({{"price": {0}, "run": {{"time": {1}}})", "price {0}\nupload {1} s, {1} GB/s\nkernel {1} s"}) {
    const std::string first = text(layout, 10, 3.25), second = text(layout, 10, 4.75);
    const std::string complaint = complaintAbout(first, second);
    for (const char* part : {"more than the budget of 1%", "3.25", "4.75"}) EXPECT_MENTIONS(complaint, part);
    Patterns pasted = splitWords(llvm::StringRef(complaint).split("add\n").second.split('\n').first);
    std::erase(pasted, "--ignore");
    EXPECT_EQ(complaintAbout(first, second, pasted), "") << complaint;
    EXPECT_NEAR(compare(first, text(layout, 11, 9.5), pasted).error, 0.1, 1e-12) << complaint;
  }
}

TEST(Noise, IsReportedWhereItIsWithinTheBudget) {
  EXPECT_NEAR(referenceOf("sum 1000").noiseOf(parseStandardOutput("sum 1001"), 0.01), 0.001, 1e-12);
  EXPECT_MENTIONS(complaintAbout("1.5\n2.5", "1.5\n3.5"), "Print to the standard error");
}

TEST(Reference, RefusesWhatCannotBeCompared) {
  const char* exact = "1.5\n2.5 nan\n";
  EXPECT_EQ(compare(exact, "1.5\n2.5 -nan\n").error, 0);
  EXPECT_MENTIONS(errorOf([&] { compare(exact, "1.5\nnan nan\n"); }), "NaN on line 2");
  EXPECT_MENTIONS(errorOf([&] { compare(exact, "1.5\n2.5\n"); }), "2 numbers, not 3 numbers, from line 2");
  EXPECT_MENTIONS(complaintAbout("1 2", "1"), "two exact runs cannot be compared");
  EXPECT_MENTIONS(errorOf([] { referenceOf("nan"); }), "even in the exact run");

  const Reference grey(readOutput(dataFile("grey.png")), {});
  const auto refusal = [&](const char* name) {
    return errorOf([&] { return grey.compare(readOutput(dataFile(name))); });
  };
  EXPECT_MENTIONS(refusal("colour.ppm"), "the shape 2 x 4 x 3, not the shape 4 x 6 x 1");
  EXPECT_MENTIONS(refusal("wide.png"), "a white of 65535, not 255");
}

TEST(Reference, TellsKindsOfValuesApartByTheWordsBesideAndAboveThem) {
  const auto expectApart = [](const std::function<std::string(double)>& print, const char* field) {
    const Deviation deviation = compare(print(1), print(1.5));
    EXPECT_NEAR(deviation.error, 0.5, 1e-6) << field;
    EXPECT_EQ(deviation.field, field);
  };
  expectApart(
      [](double factor) {
        return "id,greek,value\n" + rows("NAME,price,LARGE", 200, 1) + "\n" +
               rows("NAME,gamma,SMALL", 200, factor);
      },
      "column 'value' beside 'gamma'");
  expectApart(
      [](double factor) {
        return "[" + rows(R"({"id": "NAME", "is": "price", "value": LARGE})", 200, 1, ",") + "," +
               rows(R"({"id": "NAME", "is": "gamma", "value": SMALL})", 200, factor, ",") + "]";
      },
      "key '[].value' beside 'gamma'");
  expectApart(
      [](double factor) {
        return "SCALARS price float\nLOOKUP_TABLE default\n" + rows("LARGE", 20, 1) +
               "\nSCALARS gamma float\nLOOKUP_TABLE default\n" + rows("SMALL", 20, factor);
      },
      "'#' from line 25");
  expectApart(
      [](double factor) {
        return "20 prices:\n" + rows("value LARGE", 20, 1) + "\n20 gammas:\n" +
               rows("value SMALL", 20, factor);
      },
      "'value #' from line 23");
}

TEST(Fields, HoldEachNumberOfAnyText) {
  std::mt19937 random(1);
  constexpr std::array kPieces = {"1", "2.5", "-3", "a", "\"", "\"k\"", ":", ",",
                                  ";", " ",   "\n", "[", "]",  "{",     "}", "\\"};
  for (int round = 0; round < 3000; ++round) {
    std::string printed = round % 2 == 0 ? "[7 " : "7 ";
    for (unsigned count = random() % 24; count > 0; --count) printed += kPieces[random() % kPieces.size()];
    const ProgramOutput output = parseStandardOutput(printed);
    std::vector<int> uses(output.values.size());
    for (const Field& field : fieldsOf(output))
      for (const std::size_t index : field.indices) ++uses.at(index);
    ASSERT_EQ(std::ranges::count(uses, 0), 0) << printed;
  }
}

} // namespace
} // namespace approxcc
