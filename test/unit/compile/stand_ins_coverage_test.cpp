#include "analysis/effects/toolkit_functions.h"
#include "samples/fixtures.h"
#include "samples/host_compiler.h"

#include <llvm/ADT/StringExtras.h>

#include <set>

namespace approxcc {
namespace {

/// The functions that nvcc declares for every source, and that analysis lets a region call.
std::set<std::string> callableNames() {
  const std::string source =
      run({.arguments = {"nvcc", "-E", "-x", "cu", "/dev/null"}, .captureOutput = true}).output;
  std::set<std::string> names;
  bool isInToolkit = false;
  const std::string toolkit = toolkitHeaders();
  for (const llvm::StringRef line : llvm::split(source, '\n')) {
    if (line.starts_with("# ")) isInToolkit = line.contains(toolkit);
    if (!isInToolkit || !line.contains("__attribute__((device))")) continue;
    for (const llvm::StringRef beforeBracket : llvm::split(line, '(')) {
      const std::string name = beforeBracket.rsplit(' ').second.str();
      const auto function = toolkitFunction(name);
      if (function && function->isComputation()) names.insert(name);
    }
  }
  return names;
}

TEST(StandIns, CoverEveryToolkitFunctionThatARegionMayCall) {
  const std::set<std::string> names = callableNames();
  ASSERT_GT(names.size(), 300U);
  Region region = regionWith({"x"});
  region.hostSource = "#include <approxcc/host/stand_ins.h>\nvoid approxcc_call(const double*, double*) {\n";
  for (const std::string& name : names) region.hostSource += text("using ::{0};\n", name);
  region.hostSource += "}\n";
  const TemporaryDirectory cache;
  EXPECT_EQ(errorOf([&] { Sampler(region, hostCompiler(), cache.path()); }), "");
}

} // namespace
} // namespace approxcc
