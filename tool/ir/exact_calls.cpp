#include "ir/exact_calls.h"

#include "ir/wording.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>

namespace approxcc {

std::vector<ExactCall> exactCallsOf(const Region& region, bool coversDifferences) {
  std::vector<ExactCall> calls = region.exactCalls ? region.exactCalls->calls : std::vector<ExactCall>();
  if (coversDifferences)
    std::erase_if(calls, [](const ExactCall& call) { return call.hazard == Hazard::Difference; });
  return calls;
}

std::optional<std::string> whyCallersKeepExact(const Region& region, bool coversDifferences) {
  const std::vector<ExactCall> calls = exactCallsOf(region, coversDifferences);
  if (calls.empty()) return std::nullopt;
  const auto explain = [](const ExactCall& call) {
    return text("at {0}:{1} {2}", call.location.file, call.location.line, call.reason);
  };
  if (!(coversDifferences ? region.exactCalls->loopsLeaveCalls : region.exactCalls->leavesCalls))
    return explain(calls.front()) + ", and it has no call that may be approximated";
  for (const ExactCall& call : calls)
    if (!call.redirection)
      return text("{0}, and that call cannot be parted from its others: {1}", explain(call), call.obstacle);
  return std::nullopt;
}

std::string remedyForExactCalls(const Region& region) {
  return mayCoverDifferences(region)
             ? "annotate the code that takes the difference, or let 'approxcc tune --output' measure the "
               "program's result"
             : "give the loop a limit on its rounds, or annotate the code around it";
}

bool mayCoverDifferences(const Region& region) {
  return exactCallsOf(region, true).size() < exactCallsOf(region, false).size() &&
         !whyCallersKeepExact(region, /*coversDifferences=*/true);
}

std::optional<Diagnostic> remarkOnExactCalls(const Region& region, bool coversDifferences) {
  const std::vector<ExactCall> calls = exactCallsOf(region, coversDifferences);
  if (calls.empty()) return std::nullopt;
  return Diagnostic{
      .severity = Severity::Remark,
      .location = calls.front().location,
      .message = text("'{0}' runs exactly in this call: {1}{2}", displayName(region), calls.front().reason,
                      calls.size() > 1 ? text("; 'approxcc regions' lists {0} more", calls.size() - 1) : "")};
}

std::string describe(const ExactCall& call) { return describe(call.location) + ": " + call.reason; }

void writeExactCalls(json::OStream& stream, const Region& region, bool coversDifferences) {
  writeObjects(stream, "exact_calls", exactCallsOf(region, coversDifferences),
               [](json::OStream& out, const ExactCall& call) {
                 writeText(out, "file", call.location.file);
                 out.attribute("line", call.location.line);
                 out.attribute("column", call.location.column);
                 writeText(out, "cause", call.hazard == Hazard::Loop ? "loop" : "difference");
                 writeText(out, "reason", call.reason);
               });
}

} // namespace approxcc
