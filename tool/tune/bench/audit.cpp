#include "tune/bench/audit.h"

#include "samples/gpu/statistics.h"
#include "support/text.h"

#include <algorithm>
#include <cmath>

namespace approxcc {
namespace {

/// A first run shows how many calls there are. A second audits more of them, if that was too few.
constexpr double kFirstShare = 1.0 / 32;
constexpr double kEnoughCalls = 250'000;
/// An audited call runs its exact code and its model, and updates shared sums.
constexpr unsigned kSlowdown = 3;

std::vector<Statistics> count(const Program& program, const UserCommand& command, double share,
                              const Path& scratch) {
  const TemporaryDirectory folder(scratch);
  const FinishedRun finished = command.run(program,
                                           {{timing::kModeVariable, timing::kNever},
                                            {control::kMixVariable, "1"},
                                            {control::kAuditVariable, shortestDigits(share)},
                                            {control::kStatisticsVariable, folder.path() / "%h-%p.json"}},
                                           scratch);
  if (finished.report.trials.empty())
    fail("the {0} command ran no program that was built for this trial; make the build a full rebuild",
         command.flag);
  const std::vector<Path> files(std::filesystem::directory_iterator(folder.path()), {});
  try {
    if (files.empty() && !finished.report.gpu.empty()) fail("the program wrote no statistics");
    if (finished.report.unfinished > 0) fail("a process ended without returning from main or calling exit()");
    return readStatistics(files);
  } catch (const Error& error) {
    throw TrialFailure(tuning::Ending::BadOutput, text("its audit failed: {0}", error.what()));
  }
}

/// Of the calls that a model answered, for the region that needs most.
double neededShare(const std::vector<Statistics>& regions) {
  double share = 0;
  for (const Statistics& region : regions)
    if (region.calls.network > 0)
      share = std::max(share, kEnoughCalls / static_cast<double>(region.calls.network));
  return std::min(share, 1.0);
}

} // namespace

Audit audit(const Program& program, std::vector<UserCommand> commands, bool measuresErrors,
            const Path& scratch) {
  checkBuilt(program);
  Audit result;
  double exactCalls = 0;
  double calls = 0;
  for (UserCommand& command : commands) {
    command.timeLimitSeconds *= kSlowdown;
    std::vector<Statistics> regions = count(program, command, measuresErrors ? kFirstShare : 0, scratch);
    if (const double share = neededShare(regions); measuresErrors && share > kFirstShare)
      regions = count(program, command, share, scratch);
    for (const Statistics& region : regions) {
      exactCalls += static_cast<double>(region.calls.exact());
      calls += static_cast<double>(region.calls.total());
      if (region.calls.audited == 0) continue;
      double& error = result.errors[region.fingerprint];
      for (const OutputStatistics& output : region.outputs)
        error = std::isnan(output.error()) ? HUGE_VAL : std::max(error, output.error());
    }
  }
  if (calls > 0) result.exactShare = exactCalls / calls;
  return result;
}

} // namespace approxcc
