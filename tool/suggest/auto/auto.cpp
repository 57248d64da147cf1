#include "suggest/auto/auto.h"

#include "ir/library_call.h"
#include "suggest/appraisal.h"
#include "suggest/auto/applying.h"
#include "suggest/auto/rounds.h"
#include "suggest/auto/workspace.h"
#include "suggest/gathering.h"
#include "suggest/listing.h"
#include "suggest/ranking.h"
#include "suggest/suggest.h"
#include "suggest/users_build.h"
#include "tune/bench/kernel_names.h"
#include "tune/bench/targets.h"
#include "tune/search/summary.h"

#include <approxcc/protocol/timing.h>
#include <llvm/ADT/STLExtras.h>

namespace approxcc {
namespace {

void checkAutoArguments(const AutoArguments& arguments) {
  if (!arguments.isEndToEnd())
    throw UsageError(
        "auto needs --output PATH or --quality CMD, since only the program's own result can judge code "
        "that nobody chose; '--output -' compares what the program prints");
  if (arguments.runs.empty()) throw UsageError("auto needs --run CMD; see 'approxcc auto --help'");
  checkArguments(arguments);
}

/// The command that tunes the pragmas again, once they are written.
std::vector<std::string> asTuneCommand(std::vector<std::string> words, const Inputs& given,
                                       const Inputs& inputs) {
  words.front() = "tune";
  std::erase(words, "--apply");
  if (given.files.empty()) words.insert(words.begin() + 1, inputs.files.begin(), inputs.files.end());
  return words;
}

std::set<Path> filesOf(const std::vector<Source>& sources, const Outlook& outlook) {
  std::set<Path> files;
  for (const Source& source : sources) files.insert(realPath(source.file));
  for (const Prospect& prospect : outlook.prospects)
    if (prospect.isReady()) files.insert(prospect.lines.file);
  return files;
}

void addOtherKernels(tuning::Record& record, const KernelSurvey& survey, const Outlook& outlook) {
  const tuning::KernelTimes& timed = record.trials.front().measurement.kernels;
  // The survey has shared out the time of graphs, which a trial has not.
  if (timed.empty() || timed.contains(timing::kGraphs)) return;
  record.otherKernels = tuning::byPlainName(survey.seconds);
  std::erase_if(record.otherKernels, [&](const auto& kernel) { return timed.contains(kernel.first); });
  for (const Prospect& call : outlook.prospects) {
    const std::string ending = timedCallEnding(call.name);
    const auto isOfCall = [&](const auto& kernel) { return kernel.first.ends_with(ending); };
    if (call.kind == CandidateKind::LibraryCall && call.isTimed && call.load > 0 && outlook.seconds &&
        llvm::none_of(timed, isOfCall))
      record.otherKernels["cublas" + ending] = call.load;
  }
}

/// Trials time only the kernels of annotated files.
std::string describeAllKernels(const tuning::Record& record) {
  double others = 0;
  for (const double seconds : llvm::make_second_range(record.otherKernels)) others += seconds;
  const double before = others + record.trials.front().measurement.time();
  const double after = others + record.trials[record.choices[record.selected].trial].measurement.time();
  return others == 0 ? ""
                     : text("with the other files' kernels: {0} instead of {1}, speed-up {2:f2}\n",
                            tuning::describeTime(after), tuning::describeTime(before), before / after);
}

struct Result {
  const Outlook& outlook;
  const Findings& findings;
  std::string diff;
  bool isApplied = false;

  [[nodiscard]] std::string whyNoPragma() const {
    if (!findings.kept.empty()) return "";
    if (!findings.record)
      return readyProspects(outlook).empty() ? whyNothingIsReady(outlook)
                                             : "the build cannot compile its costly code as a region";
    const tuning::Record& record = *findings.record;
    if (!record.choices.empty() && record.choices[record.selected].vetoed)
      return "what paid on the --run inputs did not hold on the --validate run";
    if (isCutShort())
      return "the time limit came first; the same command resumes, and --time-limit gives it longer" +
             onShortLaunches(outlook);
    return "no pragma made the program faster within the budget" + onShortLaunches(outlook);
  }

  [[nodiscard]] bool isCutShort() const { return findings.record && findings.isLate; }

  /// Empty unless that flag does better than the choice.
  [[nodiscard]] std::string onFastMath() const {
    constexpr double kWorthAWord = 1.05;
    const auto& record = findings.record;
    if (!record || !record->fastMath || !record->fastMath->succeeded() || record->choices.empty()) return "";
    const auto& choice = record->choices[record->selected];
    const double gain = record->speedUp(*record->fastMath);
    const double chosen =
        findings.kept.empty() ? 1 : record->speedUp(record->trials[choice.trial].measurement);
    const bool doesBetter = record->fastMath->error <= choice.budget && gain > kWorthAWord * chosen;
    if (!doesBetter) return "";
    return text("But nvcc's --use_fast_math alone made it {0:f2} times as fast, within the budget.\n", gain);
  }

  [[nodiscard]] std::string withoutPragma() const {
    return text("{0}: {1}.\n", isCutShort() ? "No pragma was found yet" : "Nothing here is worth it",
                whyNoPragma());
  }

  [[nodiscard]] std::string asText() const {
    std::string lines;
    if (findings.record) lines += tuning::summarise(*findings.record, isApplied ? "stored" : "chosen");
    if (!findings.kept.empty()) lines += describeAllKernels(*findings.record);
    for (const auto& [name, place, reason] : findings.leftExact)
      lines += text("left exact: '{0}' ({1}): {2}\n", name, place, reason);
    if (findings.kept.empty()) return lines + withoutPragma() + onFastMath();
    return lines + onFastMath() +
           (isApplied ? "These pragmas were added. Commit them with the store.\n"
                      : "Nothing was changed. The same command with --apply adds these pragmas, and stores "
                        "their models.\n") +
           "\n" + diff;
  }

  [[nodiscard]] std::string asJson() const {
    const auto write = [&](json::OStream& stream) {
      stream.attribute("applied", isApplied);
      writeText(stream, "reason", whyNoPragma());
      writeObjects(stream, "pragmas", findings.kept, [&](json::OStream& out, std::size_t index) {
        writePlacement(out, outlook.prospects[index]);
      });
      writeText(stream, "diff", diff);
      writeObjects(stream, "left_exact", findings.leftExact, tuning::writeLeftExact);
      writeRaw(
          stream, "record",
          findings.record
              ? llvm::StringRef(printRecord(*findings.record, std::filesystem::current_path())).trim().str()
              : "null");
    };
    return printJson([&](json::OStream& stream) { stream.object([&] { write(stream); }); }, 2) + "\n";
  }
};

/// Returns whether it has written pragmas. The draft is then over.
bool findAndApply(const Inputs& inputs, const std::vector<Source>& sources, const AutoArguments& arguments,
                  const Deadline& deadline, std::optional<Draft>& draft, Reporter& reporter) {
  const KernelSurvey survey =
      surveyKernels(inputs, arguments, sources.front(), findLibraryCalls(sources), *draft);
  llvm::errs() << "approxcc: looking for costly code\n";
  Outlook outlook = gatherCandidates(sources, survey, reporter);
  appraise(outlook, inputs, clausesFor(arguments), *draft);
  const OriginalFiles originals(filesOf(sources, outlook));
  Findings findings = tuneProspects(outlook, inputs, arguments, deadline, *draft, reporter);
  if (arguments.onlyPrepares) return false;
  if (findings.record) {
    findings.record->leftExact = findings.leftExact;
    addOtherKernels(*findings.record, survey, outlook);
  }

  originals.checkUnchanged();
  const std::vector<Annotation> annotations = annotationsFor(outlook, findings.kept);
  const EditedFiles edited = originals.with(annotations);
  const bool isApplied = arguments.applies && !edited.empty();
  const Result result{outlook, findings, diffOf(edited), isApplied};
  if (isApplied) {
    draft->propose(annotations);
    const DraftedRegions drafted = draftedRegions(inputs, reporter);
    draft.reset();
    applyTuning(inputs, !arguments.build.empty(), originals, edited, drafted, *findings.record, reporter);
  }
  llvm::outs() << (arguments.json ? result.asJson() : result.asText());
  llvm::outs().flush();
  return isApplied;
}

} // namespace

void automate(const Inputs& given, const AutoArguments& arguments, Reporter& reporter) {
  checkAutoArguments(arguments);
  const Deadline deadline(arguments.timeLimit);
  const Inputs inputs = withFiles(given);
  const std::vector<Source> sources = describeSources(inputs);
  if (sources.empty()) fail("none of the files is a CUDA source");
  const Workspace workspace(inputs, arguments);
  const UsersBuild build(arguments.build, sources);
  AutoArguments ofTrials = arguments;
  ofTrials.build = build.forTrials();
  ofTrials.isFullBuild = true;
  ofTrials.commandLine = asTuneCommand(arguments.commandLine, given, inputs);

  std::optional<Draft> draft(std::in_place, workspace.folder());
  // Under a draft, even the user's own pragmas leave the store alone.
  const auto restore = [&] {
    draft.emplace(workspace.folder());
    build.restore();
  };
  bool isApplied = false;
  try {
    isApplied = findAndApply(inputs, sources, ofTrials, deadline, draft, reporter);
  } catch (const Error&) {
    UsersBuild::afterFailure(restore);
    throw;
  }
  if (!isApplied) return restore();
  removeIfPresent(workspace.folder());
  build.update();
}

} // namespace approxcc
