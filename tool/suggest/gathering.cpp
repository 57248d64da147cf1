#include "suggest/gathering.h"

#include "analysis/analysis.h"
#include "cost/gpu.h"
#include "nvcc/conditionals.h"
#include "nvcc/preprocessor.h"
#include "suggest/linking.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/thread.h>

#include <future>

namespace approxcc {
namespace {

/// In the pass for the newest target. A source whose preprocessed text lacks `needed` has none.
Candidates candidatesOf(const nvcc::Build& build, const KernelSurvey& survey, llvm::StringRef needed = "") {
  const auto pass = std::ranges::max_element(build.passes, {}, &nvcc::Pass::architecture);
  if (pass == build.passes.end() || pass->isHost()) return {};
  const ProcessResult preprocessed = nvcc::runStep(build, pass->preprocessorCommand);
  if (preprocessed.status != 0) checkPreprocesses(build);
  if (!llvm::StringRef(preprocessed.output).contains(needed)) return {};
  const ParseRequest request =
      requestFor(build, *pass, nvcc::describePreprocessing(build, *pass, preprocessed.output));

  const Gpu& gpu = gpuFor(
      Origin{.architecture = pass->architecture, .namesTarget = !nvcc::mayHaveDefaultTarget(build, *pass)});
  Weights weights{.costOf = [&](Work work) { return gpu.costOf(work); },
                  .isRelocatable = isRelocatable(*pass)};
  survey.addTo(weights);
  std::packaged_task<Candidates()> task([&] { return findCandidates(request, weights); });
  llvm::thread(std::optional(kAnalysisStackBytes), [&] { task(); }).join();
  return task.get_future().get();
}

/// Each source's own share of a header's code adds up, unless the run has shown the whole already.
void merge(Outlook& outlook, const Candidates& found, const Source& source) {
  std::vector<std::optional<std::size_t>> indices;
  for (const CodeCandidate& candidate : found.dearest) {
    const auto isSame = [&](const Prospect& known) {
      return known.lines == candidate.lines && known.location.column == candidate.location.column;
    };
    const auto clashes = [&](const Prospect& known) { return clash(known, candidate); };
    if (const auto same = llvm::find_if(outlook.prospects, isSame); same != outlook.prospects.end()) {
      same->load = outlook.seconds ? std::max(same->load, candidate.load) : same->load + candidate.load;
      indices.emplace_back(same - outlook.prospects.begin());
    } else if ((source.isIncluded && !isSameFile(candidate.lines.file, source.file)) ||
               llvm::any_of(outlook.prospects, clashes)) {
      indices.emplace_back();
    } else {
      indices.emplace_back(outlook.prospects.size());
      outlook.prospects.emplace_back(candidate).inner.clear();
    }
  }
  for (const auto& [candidate, index] : llvm::zip_equal(found.dearest, indices))
    for (const std::size_t inner : candidate.inner)
      if (index && indices[inner] && indices[inner] != index)
        outlook.prospects[*index].inner.push_back(*indices[inner]);
  outlook.functionsLeftOut += found.functionsLeftOut;
  outlook.deviceFunctions += found.deviceFunctions;
  outlook.pragmas += found.pragmas;
}

} // namespace

std::vector<Lines> findLibraryCalls(const std::vector<Source>& sources) {
  std::set<Lines> calls;
  for (const Source& source : sources)
    for (const CodeCandidate& candidate : candidatesOf(source.build, {}, "cublasHandle_t").dearest)
      if (candidate.kind == CandidateKind::LibraryCall && !candidate.obstacle) calls.insert(candidate.lines);
  return {calls.begin(), calls.end()};
}

Outlook gatherCandidates(const std::vector<Source>& sources, const KernelSurvey& survey, Reporter& reporter) {
  Outlook outlook{.seconds = survey.isEmpty() ? std::nullopt : std::optional(survey.total()),
                  .launches = survey.launches};
  bool hasReadAny = false;
  CallGraph calls;
  for (const Source& source : sources) {
    if (sources.size() > 1) llvm::errs() << text("approxcc: reading {0}\n", source.file);
    const Candidates found = candidatesOf(source.build, survey);
    if (found.parseError) reporter.report(*found.parseError);
    hasReadAny |= !found.parseError;
    merge(outlook, found, source);
    calls.insert(found.calls.begin(), found.calls.end());
  }
  if (!hasReadAny)
    fail("none of the files is a CUDA source that approxcc can read; if nvcc rejects them too, mend that "
         "first");
  linkAcrossFiles(outlook, calls);
  for (Prospect& prospect : outlook.prospects) {
    if (!outlook.seconds || prospect.kind != CandidateKind::LibraryCall) continue;
    const auto timed = survey.secondsOfCalls.find(prospect.lines);
    // A call that cannot be marked is not timed, and may well take as long as all that is.
    prospect.isTimed = timed != survey.secondsOfCalls.end();
    prospect.load = prospect.isTimed ? timed->second : *outlook.seconds;
  }
  return outlook;
}

} // namespace approxcc
