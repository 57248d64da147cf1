#include "analysis/call/trace.h"

namespace approxcc {

Diagnostic Trace::describe(std::string message) const {
  const auto isLibraryCode = [&](clang::SourceLocation location) {
    return location.isInvalid() || isInLibrary(sources, location);
  };
  std::size_t depth = calls.size();
  clang::SourceLocation shown = here;
  while (depth > 0 && isLibraryCode(shown)) shown = calls[--depth].site;

  Diagnostic diagnostic{Severity::Warning, locate(sources, shown), std::move(message), {}};
  if (depth < calls.size())
    diagnostic.notes.push_back(
        {locate(sources, here), text("reached through '{0}'", calls[depth].callee->getNameAsString())});
  for (; depth > 0; --depth) {
    const Call& call = calls[depth - 1];
    if (!isLibraryCode(call.site))
      diagnostic.notes.push_back(
          {locate(sources, call.site), text("'{0}' is called from here", call.callee->getNameAsString())});
  }
  return diagnostic;
}

} // namespace approxcc
