#include "cli/commands.h"
#include "program/recording.h"
#include "samples/sample_cache.h"
#include "support/error.h"

#include <llvm/Support/raw_ostream.h>

namespace approxcc {
namespace {

void sampleRanges(const FoundRegion& found, Reporter& reporter) {
  const Region& region = *found.region;
  try {
    if (const auto obstacle = whyNotSampled(region))
      fail("{0}; record its calls with 'approxcc profile {1} --run COMMAND'", *obstacle, found.source->file);
    const FileLock lock = found.entry().lockForFitting();
    const SampleCache cache = found.samples();
    const Samples samples = cache.sampleRanges(cache.sampler(), /*seed=*/0);
    llvm::outs() << text("{0}: {1} samples of its ranges, in {2}\n", displayName(region),
                         samples.table.rowCount(), displayPath(cache.rangesFile(0)).string());
  } catch (const Error& error) {
    reporter.report({.severity = Severity::Error,
                     .location = region.location,
                     .message = text("cannot sample '{0}': {1}", displayName(region), error.what())});
  }
}

} // namespace

void runProfile(const Inputs& inputs, const ProfileArguments& arguments, Reporter& reporter) {
  const std::vector<Source> sources = analyseSources(inputs, reporter);
  std::vector<FoundRegion> regions;
  for (const FoundRegion& found : distinctRegions(sources)) {
    const Region& region = *found.region;
    if (region.refusal)
      reporter.report(explain(region, found.standing()));
    else
      regions.push_back(found);
  }
  if (regions.empty()) fail("there is no region to profile");

  if (arguments.run.empty())
    for (const FoundRegion& found : regions) sampleRanges(found, reporter);
  else
    recordCalls(inputs, {.run = arguments.run, .build = arguments.build, .results = llvm::outs()}, regions,
                reporter);
  if (!arguments.build.empty())
    llvm::errs() << "approxcc: note: the program stays instrumented until the next build\n";
}

} // namespace approxcc
