#include "tune/bench/meter.h"

#include "tune/bench/kernel_names.h"
#include "tune/bench/targets.h"
#include "tune/quality/loss.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace approxcc {
namespace {

namespace fs = std::filesystem;
using tuning::Ending;

constexpr const char* kNeedsGpu = "tuning needs an NVIDIA GPU";
constexpr const char* kWithoutGpu = "'approxcc fit' and 'approxcc tune --select' work without one";
constexpr const char* kOtherClock = "--clock run times the whole command instead";
/// Of the --run commands' time. What so short a run loses is nothing beside what they gain.
constexpr double kLeastTimedValidation = 0.01;
/// The fastest counts, so that no disturbance vetoes a choice.
constexpr int kRunsOfSlowValidation = 4;

void addKernelsOf(const FinishedRun& finished, tuning::KernelTimes& times) {
  for (const auto& [name, seconds] : tuning::byPlainName(finished.report.kernels)) times[name] += seconds;
}

} // namespace

Meter::Meter(const TuneArguments& arguments, Path scratch)
    : arguments(arguments), scratch(std::move(scratch)),
      validation{.command = {"--validate", arguments.validate}}, quality{"--quality", arguments.quality},
      timingMode(arguments.timesKernels() ? timing::kLater : timing::kNever) {
  for (const std::string& script : arguments.runs) cases.push_back({.command = {"--run", script}});
}

std::vector<UserCommand> Meter::runCommands() const {
  std::vector<UserCommand> commands;
  commands.reserve(cases.size());
  for (const Case& input : cases) commands.push_back(input.command);
  return commands;
}

FinishedRun Meter::run(const Program& program, Case& input) {
  if (readsFile()) {
    // An old date shows whether this run writes the file, however coarse the file system's clock.
    if (std::error_code ignored; ownsOutput)
      fs::last_write_time(arguments.output, FileTime::clock::now() - std::chrono::hours(1), ignored);
    outputDate = dateOf(arguments.output);
  }
  // Blocking launches would put the host's time between the events.
  FinishedRun finished = input.command.run(
      program, {{timing::kModeVariable, timingMode}, {"CUDA_LAUNCH_BLOCKING", "0"}}, scratch);
  if (finished.report.trials.empty() || (!input.regions.empty() && finished.report.regions != input.regions))
    fail("the {0} command ran no program that was built for this trial; check that the build compiles with "
         "approxcc, "
         "make it a full rebuild or have it read the compiler's depfiles, and let the program inherit the "
         "environment",
         input.command.flag);
  return finished;
}

double Meter::secondsOf(const FinishedRun& finished) const {
  if (!arguments.timesKernels()) return finished.wallSeconds;
  if (finished.report.unfinished > 0)
    throw TrialFailure(Ending::Crashed,
                       text("a process ended without returning from main or calling exit(), so its "
                            "times are lost; {0}",
                            kOtherClock));
  if (finished.report.totals.lost > 0) throw TrialFailure(Ending::Crashed, "a kernel failed on the GPU");
  return static_cast<double>(finished.report.totals.nanoseconds) * 1e-9;
}

Meter::Result Meter::resultOf(const Program& program, const FinishedRun& finished) {
  if (!quality.script.empty()) {
    const FinishedRun judged = quality.run(program, {{timing::kModeVariable, timing::kNever}}, scratch);
    if (quality.timeLimitSeconds == 0) quality.limitBy(judged);
    try {
      return parseLoss(judged.printed);
    } catch (const Error& error) {
      throw TrialFailure(Ending::BadOutput, "the --quality command gave no loss", error.what());
    }
  }
  try {
    if (arguments.output.empty()) return {};
    if (!readsFile()) return parseStandardOutput(finished.printed, arguments.outputType);
    if (dateOf(arguments.output) == outputDate) fail("the run did not write {0}", arguments.output);
    ownsOutput = true;
    return readOutput(arguments.output, arguments.outputType);
  } catch (const Error& error) {
    throw TrialFailure(Ending::BadOutput, error.what());
  }
}

double Meter::noiseOf(Result result, const Case& input) const {
  if (auto* output = std::get_if<ProgramOutput>(&result))
    return std::get<Reference>(input.reference).noiseOf(std::move(*output), mostNoise);
  const auto* loss = std::get_if<double>(&result);
  if (loss == nullptr) return 0;
  const double first = std::get<double>(input.reference);
  const double noise = std::max(lossIncrease(first, *loss), lossIncrease(*loss, first));
  if (noise > mostNoise)
    fail("two exact runs differ by more than the budget of {0}: their --quality losses are {1:E4} and "
         "{2:E4}; make "
         "the program repeatable, or raise --error",
         formatQuality(Metric::L2, mostNoise), first, *loss);
  return noise;
}

Deviation Meter::deviationOf(const Program& program, const FinishedRun& finished, const Case& input) {
  Result result = resultOf(program, finished);
  if (const TrialPlan& plan = program.trial.plan(); plan.settings.empty() && !plan.usesFastMath)
    return {noiseOf(std::move(result), input)};
  if (const auto* loss = std::get_if<double>(&result))
    return {lossIncrease(std::get<double>(input.reference), *loss)};
  auto* output = std::get_if<ProgramOutput>(&result);
  try {
    return output == nullptr ? Deviation() : std::get<Reference>(input.reference).compare(std::move(*output));
  } catch (const Error& error) {
    throw TrialFailure(Ending::BadOutput, error.what());
  }
}

FinishedRun Meter::runExact(const Program& exact, Case& input) {
  FinishedRun finished;
  try {
    finished = run(exact, input);
  } catch (const TrialFailure& failure) {
    if (visibleGpu()) throw;
    fail("{0}, and this machine shows none; {1}\nwith every region exact, {2}", kNeedsGpu, kWithoutGpu,
         failure.what());
  }
  if (!finished.report.problem.empty())
    fail("{0}, and the program found none ({1}); {2}", kNeedsGpu, finished.report.problem, kWithoutGpu);
  if (finished.report.totals.lost > 0 && timingMode == timing::kLater) {
    timingMode = timing::kAtOnce;
    return runExact(exact, input);
  }
  input.regions = finished.report.regions;
  input.command.limitBy(finished);
  return finished;
}

std::array<double, 2> Meter::calibrate(const Program& exact, Case& input, Calibration& calibration) {
  const FinishedRun first = runExact(exact, input);
  if (!first.report.gpu.empty()) calibration.gpu = first.report.gpu;
  if (calibration.gpu.empty() && first.report.unfinished == 0 && !visibleGpu())
    fail("{0}, but this machine shows none, and the program launched no kernel of an annotated file; {1}",
         kNeedsGpu, kWithoutGpu);
  Result result = resultOf(exact, first);
  if (auto* output = std::get_if<ProgramOutput>(&result)) {
    const Reference& reference =
        input.reference.emplace<Reference>(std::move(*output), measureOf(arguments), ignoredOf(arguments));
    // Each command's result is judged alone, so a later one's notes may disagree with the first's.
    const std::string context =
        &input == &cases.front() ? "" : text("under {0} '{1}', ", input.command.flag, input.command.script);
    for (const std::string& note : reference.notes())
      if (!llvm::is_contained(calibration.notes, note)) calibration.notes.push_back(context + note);
  } else if (const auto* loss = std::get_if<double>(&result)) {
    input.reference = *loss;
  }
  const FinishedRun second = runExact(exact, input);
  const Result again = resultOf(exact, second);
  const double noise = noiseOf(again, input);
  if (auto* loss = std::get_if<double>(&input.reference)) *loss = (*loss + std::get<double>(again)) / 2;
  if (&input == &validation) return {secondsOf(first), secondsOf(second)};

  calibration.exact.error = std::max(calibration.exact.error, noise);
  addKernelsOf(second, calibration.exact.kernels);
  calibration.regions.insert(input.regions.begin(), input.regions.end());
  if (first.report.totals.captured > 0)
    calibration.notes.emplace_back("the program captures launches into graphs, which are timed only where an "
                                   "annotated file calls cudaGraphLaunch");
  return {secondsOf(first), secondsOf(second)};
}

Calibration Meter::calibrate(const Program& exact, double budget) {
  mostNoise = budget;
  Calibration calibration{.exact = {.times = {0, 0}}};
  try {
    for (Case& input : cases)
      for (const auto& [sum, time] :
           llvm::zip_equal(calibration.exact.times, calibrate(exact, input, calibration)))
        sum += time;
    if (!validation.command.script.empty() && arguments.isEndToEnd()) {
      const double seconds = std::ranges::min(calibrate(exact, validation, calibration));
      if (seconds > kLeastTimedValidation * calibration.exact.time()) exactValidationSeconds = seconds;
    }
    if (!validation.command.script.empty() && !arguments.isEndToEnd()) runExact(exact, validation);
  } catch (const TrialFailure& failure) {
    fail("with every region exact, {0}", failure.what());
  }
  if (calibration.exact.time() <= 0)
    fail("the --run commands launched no kernel that an annotated file defines or launches, so there is "
         "nothing to "
         "time; {0}",
         kOtherClock);
  if (timingMode == timing::kAtOnce)
    calibration.notes.emplace_back(
        "the program destroys its CUDA context, as cudaDeviceReset does, so each launch is "
        "waited for and timed alone");
  if (calibration.gpu.empty()) calibration.gpu = visibleGpu().value_or("an unknown GPU");
  return calibration;
}

void Meter::measure(const Program& program, int repetitions, tuning::Measurement& measurement) {
  checkBuilt(program);
  for (int repetition = 0; repetition < repetitions; ++repetition) {
    double seconds = 0;
    measurement.kernels.clear();
    for (Case& input : cases) {
      const FinishedRun finished = run(program, input);
      seconds += secondsOf(finished);
      addKernelsOf(finished, measurement.kernels);
      if (repetition != 0) continue;
      for (const auto& [name, launches] : finished.report.untiled)
        if (toldUntiled.insert(name).second)
          llvm::errs() << text("approxcc: note: {0} of {1} launches of '{2}' ran exactly: its matmul() is "
                               "wrong for their shape, "
                               "or could not be checked, as under stream capture\n",
                               launches.first, launches.second, name);
      if (Deviation deviation = deviationOf(program, finished, input); deviation.error > measurement.error) {
        measurement.error = deviation.error;
        measurement.worstField = std::move(deviation.field);
        measurement.ignoreFlag = std::move(deviation.ignoreFlag);
      }
    }
    if (seconds <= 0) throw TrialFailure(Ending::Crashed, "it launched none of the timed kernels");
    measurement.times.push_back(seconds);
  }
}

void Meter::validate(const Program& program, tuning::Measurement& measurement) {
  checkBuilt(program);
  const FinishedRun finished = run(program, validation);
  measurement.validationError = deviationOf(program, finished, validation).error;
  if (!exactValidationSeconds) return;
  const auto keepIfFaster = [&](const FinishedRun& timed) {
    if (const double seconds = secondsOf(timed); seconds > 0)
      measurement.validationSpeedUp =
          std::max(measurement.validationSpeedUp.value_or(0), *exactValidationSeconds / seconds);
  };
  measurement.validationSpeedUp.reset();
  keepIfFaster(finished);
  for (int again = 0; again < kRunsOfSlowValidation && measurement.isSlowerOnValidation(); ++again)
    keepIfFaster(run(program, validation));
}

} // namespace approxcc
