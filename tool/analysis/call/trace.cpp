#include "analysis/call/trace.h"

namespace approxcc {

Diagnostic Trace::describe(std::string message) const {
  const auto isLibraryCode = [&](SourceLocation location) {
    return location.isInvalid() || isInLibrary(sources, location);
  };
  std::size_t depth = calls.size();
  SourceLocation shown = here;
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

void Trace::check(llvm::ArrayRef<Finding> findings) const {
  using enum Effect;
  // The executor follows each of these, and notes what it reads and writes.
  static const EffectPolicy kPolicy{EffectPolicy::Analysis::Call,
                                    {WritesArgument, ThreadIndex, ResolvedVirtualCall, Lambda, SharedUse,
                                     Destructor, TemporaryWithDestructor}};
  if (std::optional<std::string> objection = kPolicy.objectionTo(findings))
    throw Refusal(describe(*std::move(objection)));
}

} // namespace approxcc
