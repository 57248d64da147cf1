#include "tune/bench/trial_run.h"

#include "program/commands.h"
#include "support/hash.h"

#include <approxcc/protocol/recording.h>
#include <llvm/ADT/StringExtras.h>

#include <cstdlib>
#include <cstring>
#include <unistd.h>

namespace approxcc {
namespace {

using tuning::Ending;

constexpr double kSlowestTrial = 10;
constexpr double kPatienceSeconds = 10;
constexpr std::size_t kMaxQuoted = 300;

/// The first line that speaks of an error, or else the last.
std::string quoteCause(llvm::StringRef printed) {
  llvm::StringRef cause;
  for (const llvm::StringRef line : llvm::split(printed.trim(), '\n')) {
    cause = line.trim();
    if (line.contains("error:") || line.contains("error ")) break;
  }
  return cause.take_front(kMaxQuoted).str();
}

std::string describeStatus(int status) {
  constexpr int kSignalled = 128;
  constexpr int kSignals = 32;
  if (status <= kSignalled || status >= kSignalled + kSignals) return text("status {0}", status);
  return text("status {0} ({1})", status, ::strsignal(status - kSignalled));
}

} // namespace

void checkBuilt(const Program& program) {
  if (program.failure)
    throw TrialFailure(Ending::BuildFailed, "the build failed", quoteCause(*program.failure));
}

FinishedRun UserCommand::run(const Program& program, std::map<std::string, std::string> environment,
                             const Path& scratch) const {
  const TemporaryDirectory folder(scratch);
  Command command = shellCommand(script, program.path);
  command.environment.merge(environment);
  // The command may build, too.
  command.environment.merge(program.trial.environment());
  command.environment[recording::kFolderVariable] = folder.path();
  command.isDetached = true;
  command.timeLimitSeconds = timeLimitSeconds;

  std::unique_ptr<FileLock> turn = takeTurnOnGpu();
  const Deadline clock;
  ProcessResult result = runCaptured(command);
  FinishedRun finished{.printed = std::move(result.output), .wallSeconds = clock.secondsSinceStart()};
  turn.reset();
  finished.report = tuning::readRunReport(folder.path());
  if (finished.report.trials.size() > finished.report.trials.count(program.trial.name()))
    fail("the {0} command ran code that was built for another trial; make the build a full rebuild, or have "
         "it "
         "read the compiler's depfiles",
         flag);
  if (result.timedOut)
    throw TrialFailure(Ending::TimedOut,
                       text("the {0} command did not end within {1} s", flag, timeLimitSeconds));
  if (result.status != 0)
    throw TrialFailure(Ending::Crashed,
                       text("the {0} command ended with {1}", flag, describeStatus(result.status)),
                       quoteCause(result.errors.empty() ? finished.printed : result.errors));
  return finished;
}

void UserCommand::limitBy(const FinishedRun& exact) {
  timeLimitSeconds = std::max(timeLimitSeconds,
                              static_cast<unsigned>((kSlowestTrial * exact.wallSeconds) + kPatienceSeconds));
}

std::unique_ptr<FileLock> takeTurnOnGpu() {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  std::error_code missing;
  const Path folder = std::filesystem::temp_directory_path(missing);
  if (missing) return nullptr;
  static std::once_flag isNoted;
  try {
    return std::make_unique<FileLock>(
        folder / text("approxcc-{0}-gpu-{1}.lock", ::getuid(), shortHash(visible == nullptr ? "" : visible)),
        [] {
          std::call_once(isNoted,
                         [] { llvm::errs() << "approxcc: taking turns on the GPU with another tuning\n"; });
        });
  } catch (const Error&) {
    return nullptr;
  }
}

std::optional<std::string> visibleGpu() {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (!findProgram("nvidia-smi") || (visible != nullptr && (*visible == '\0' || *visible == '-')))
    return std::nullopt;
  const ProcessResult result =
      runCaptured({.arguments = {"nvidia-smi", "--query-gpu=name", "--format=csv,noheader"},
                   .timeLimitSeconds = static_cast<unsigned>(kPatienceSeconds)});
  const llvm::StringRef name = llvm::StringRef(result.output).split('\n').first.trim();
  return result.status == 0 && !name.empty() ? std::optional(name.str()) : std::nullopt;
}

} // namespace approxcc
