#include "suggest/kernel_survey.h"

#include "ir/library_call.h"
#include "program/commands.h"
#include "tune/bench/kernel_names.h"
#include "tune/bench/trial_run.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Demangle/Demangle.h>

namespace approxcc {
namespace {

constexpr const char* kNoGpu = "--run needs an NVIDIA GPU";
constexpr const char* kEstimates = "without --run, 'approxcc suggest' estimates";

tuning::RunReport timedRun(const Program& program, const std::string& script, const char* mode) {
  tuning::RunReport report;
  try {
    report = UserCommand{"--run", script}
                 .run(program, {{timing::kModeVariable, mode}, {"CUDA_LAUNCH_BLOCKING", "0"}},
                      program.trial.scratch())
                 .report;
  } catch (const TrialFailure& failure) {
    if (visibleGpu()) fail("with all code exact, {0}", failure.what());
    fail("{0}, and this machine shows none; {1}\n{2}", kNoGpu, kEstimates, failure.what());
  }
  if (!report.problem.empty())
    fail("{0}, and the program found none ({1}); {2}", kNoGpu, report.problem, kEstimates);
  if (report.trials.empty())
    fail("the --run command ran no program that approxcc has just built; check that the build compiles with "
         "approxcc in nvcc's place, and let the program inherit the environment");
  const bool hasLostEvents = report.totals.lost > 0 && mode != timing::kAtOnce;
  return hasLostEvents ? timedRun(program, script, timing::kAtOnce) : report;
}

/// Nothing tells how a graph's time is shared among the kernels that were captured.
void shareOutGraphs(std::map<std::string, double>& seconds) {
  const auto graphs = seconds.extract(timing::kGraphs);
  const auto captured = std::ranges::count(llvm::make_second_range(seconds), 0.0);
  for (double& own : llvm::make_second_range(seconds))
    if (own == 0 && graphs) own = graphs.mapped() / static_cast<double>(captured);
}

std::string labelOfCall(std::size_t index) { return text("approxcc_surveyed_{0}", index); }

void separateCalls(KernelSurvey& survey, const std::vector<Lines>& calls) {
  for (const auto& [index, call] : llvm::enumerate(calls)) {
    const auto isOfCall = [&](const auto& kernel) {
      return tuning::plainKernelName(kernel.first).ends_with(timedCallEnding(labelOfCall(index)));
    };
    double& own = survey.secondsOfCalls[call];
    for (const auto& kernel : llvm::make_filter_range(survey.seconds, isOfCall)) own += kernel.second;
    std::erase_if(survey.seconds, isOfCall);
  }
}

} // namespace

double KernelSurvey::total() const {
  double sum = 0;
  for (const double own : llvm::make_second_range(seconds)) sum += own;
  for (const double own : llvm::make_second_range(secondsOfCalls)) sum += own;
  return sum;
}

void KernelSurvey::addTo(Weights& weights) const {
  if (isEmpty()) return;
  weights.secondsOfKernel = [times = tuning::byPlainName(seconds)](const std::string& kernel) {
    const auto found = times.find(kernel);
    return found == times.end() ? 0 : found->second;
  };
  weights.secondsOfOthers = [this, isRelocatable = weights.isRelocatable](
                                const std::string& owner, const std::vector<std::string>& own) {
    double naming = 0, all = 0;
    for (const auto& [kernel, time] : seconds) {
      if (llvm::is_contained(own, tuning::plainKernelName(kernel))) continue;
      all += time;
      if (!owner.empty() && llvm::StringRef(llvm::demangle(kernel)).contains(owner)) naming += time;
    }
    return naming == 0 && isRelocatable ? all : naming;
  };
}

KernelSurvey surveyKernels(const Inputs& inputs, const TuneArguments& arguments, const Source& first,
                           const std::vector<Lines>& libraryCalls, const Draft& draft) {
  if (first.options.off) fail("nothing can be timed under --approx-off");
  llvm::errs() << "approxcc: timing the program's kernels\n";
  std::vector<Annotation> marks;
  for (const auto& [index, call] : llvm::enumerate(libraryCalls))
    marks.push_back({call, text("matmul name({0})", labelOfCall(index))});
  draft.propose(marks);
  const llvm::scope_exit unmark([&] { draft.propose({}); });
  Program program({.purpose = Purpose::Time, .timesEverySource = true});
  if (arguments.build.empty())
    program.path = buildProgram(inputs, first, program.trial);
  else
    runBuildCommand(arguments.build, program.trial.environment());

  KernelSurvey survey;
  for (const std::string& script : arguments.runs) {
    const tuning::RunReport report = timedRun(program, script, timing::kLater);
    for (const auto& [kernel, seconds] : report.kernels) survey.seconds[kernel] += seconds;
    survey.launches += report.totals.timed;
  }
  shareOutGraphs(survey.seconds);
  if (survey.seconds.contains(timing::kUnnamed)) {
    llvm::errs() << "approxcc: note: naming kernels takes CUDA 12.3, so their shares are estimated\n";
    return {};
  }
  separateCalls(survey, libraryCalls);
  if (!survey.isEmpty()) return survey;
  llvm::errs()
      << "approxcc: note: the run reported no kernel's time, so their shares are estimated; it must launch "
         "kernels of its own sources, and return from main or call exit()\n";
  return {};
}

} // namespace approxcc
