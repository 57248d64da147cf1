#include "compile/reporter.h"

#include "ir/wording.h"
#include "support/error.h"

#include <array>

namespace approxcc {
namespace {

/// In the order of Severity.
constexpr std::array<const char*, 3> kSeverityNames = {"remark", "warning", "error"};

} // namespace

void Reporter::report(const Diagnostic& diagnostic) {
  const bool isPromoted = warningsAreErrors && diagnostic.severity == Severity::Warning;
  const Severity severity = isPromoted ? Severity::Error : diagnostic.severity;
  sawError = sawError || severity == Severity::Error;

  std::string lines = text("{0}: {1}: {2}{3}\n", describe(diagnostic.location),
                           kSeverityNames[static_cast<std::size_t>(severity)], diagnostic.message,
                           isPromoted ? " [--approx-strict]" : "");
  for (const Note& note : diagnostic.notes)
    lines += text("{0}: note: {1}\n", describe(note.location), note.message);
  // One write, so that the lines of parallel compiles do not mix.
  if (printed.insert(lines).second) stream << lines;
}

} // namespace approxcc
