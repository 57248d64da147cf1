#include "samples/fixtures.h"
#include "samples/host_compiler.h"

#include <csignal>
#include <sys/wait.h>
#include <unistd.h>

namespace approxcc {
namespace {

Region regionOf(const std::string& body, const std::string& declarations = "") {
  Region region = regionWith({"x", "v[\"y\"]"}, {"sum", "late"});
  region.inputs[0].range = Range{0.1, 0.7};
  region.inputs[1].range = Range{1, 2};
  region.hostSource =
      "#include <approxcc/host/stand_ins.h>\n" + declarations +
      "\nvoid approxcc_call(const double* in, double* out) { const float x = in[0], y = in[1]; " + body +
      " }";
  return region;
}

Table tableOf(const Rows& rows) {
  Table table({"x", "y"});
  for (const auto& row : rows) table.append(row);
  return table;
}

class SamplerTest : public testing::Test {
protected:
  [[nodiscard]] Sampler build(const Region& region) const { return {region, hostCompiler(), cache.path()}; }

  TemporaryDirectory cache;
};

TEST_F(SamplerTest, SamplesHoldTheRegionsResultsAndRepeat) {
  // The harness calls functions of these names.
  const Region region = regionOf("out[0] = x + wait[int(y)] * fork(y); if (x > 0.5f) out[1] = -x;",
                                 "float wait[] = {0, 1, 1}; extern \"C\" float fork(float y) { return y; }");
  const Sampler first = build(region);
  const Samples samples = first.sample();
  ASSERT_GT(samples.boundaryRows, 1000U);
  ASSERT_EQ(samples.table.rowCount(), samples.boundaryRows + 131072);
  for (std::size_t i = 0; i < samples.table.rowCount(); ++i) {
    const Row row = samples.table.row(i);
    ASSERT_EQ(row[2], static_cast<float>(row[0]) + static_cast<float>(row[1]));
    ASSERT_TRUE(row[0] > 0.5 ? row[3] == -row[0] : isUnwritten(row[3]));
    ASSERT_TRUE(i >= samples.boundaryRows || row[0] == 0.1F || row[0] == 0.7F || row[1] == 1 || row[1] == 2);
  }

  // A store may come from anyone, so a program that lies in it is replaced unseen.
  writeFile(first.oracle().front(), "not the region");
  const Sampler sampler = build(region);
  EXPECT_TRUE(bytesOf(sampler.sample().table.cells()) == bytesOf(samples.table.cells()));

  const Samples hurried = sampler.sample(0, std::chrono::seconds(0));
  EXPECT_EQ(hurried.boundaryRows, 4U);
  EXPECT_EQ(hurried.table.rowCount(), 4U + 32);
}

TEST_F(SamplerTest, AFailedCallIsReportedWithItsInputs) {
  const Sampler sampler =
      build(regionOf("if (y == 2) *(volatile int*)0 = 1; assert(y != 3); while (y == 4) asm(\"\");"));
  const auto errorAt = [&](double y) {
    return errorOf([&] { (void)sampler.evaluate(tableOf({{0.5, 1}, {0.7F, y}, {0.25, y}})); });
  };
  EXPECT_EQ(errorAt(2), "a call crashed (Segmentation fault) with x = 0.7, v[\"y\"] = 2");
  EXPECT_MENTIONS(errorAt(3), "a call crashed (Aborted) with x = 0.7, v[\"y\"] = 3");
  EXPECT_MENTIONS(errorAt(3), "y != 3");
  EXPECT_EQ(errorAt(4), "a call did not end within 4 seconds with x = 0.7, v[\"y\"] = 4");
}

TEST_F(SamplerTest, ACompileErrorIsNamed) {
  EXPECT_MENTIONS(errorOf([&] { (void)build(regionOf("out[0] = unknown(x);")); }), "was not declared");
}

TEST_F(SamplerTest, ALinkErrorIsTheLinkersOwn) {
  HostCompiler compiler = hostCompiler();
  compiler.includeFlags.emplace_back("-lapproxcc-no-such-library");
  EXPECT_MENTIONS(errorOf([&] { Sampler(regionOf(""), compiler, cache.path()); }),
                  "cannot find -lapproxcc-no");
}

TEST_F(SamplerTest, WorkersDieWithWhoeverStartedThem) {
  // The worker turns its watchdog off, and holds a pipe open for as long as it lives.
  const Sampler sampler =
      build(regionOf("signal(SIGALRM, SIG_IGN); write(in[0], \"!\", 1); sleep(30); write(in[0], \"?\", 1);",
                     "#include <signal.h>\n#include <unistd.h>"));
  int ends[2];
  ASSERT_EQ(::pipe(ends), 0);
  const pid_t caller = ::fork();
  if (caller == 0) {
    ::setenv("TMPDIR", cache.path().c_str(), 1);
    errorOf([&] { (void)sampler.evaluate(tableOf({{static_cast<double>(ends[1]), 0}})); });
    ::_exit(0);
  }
  ::close(ends[1]);
  char sign = 0;
  EXPECT_EQ(::read(ends[0], &sign, 1), 1);
  ::kill(caller, SIGKILL);
  ::waitpid(caller, nullptr, 0);
  EXPECT_EQ(::read(ends[0], &sign, 1), 0);
  ::close(ends[0]);
}

} // namespace
} // namespace approxcc
