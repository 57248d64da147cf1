#include "analysis/call/trace.h"

namespace approxcc {
namespace {

/// A count and not a time, so that a build is repeatable.
constexpr std::uint64_t kMostWork = 3'000'000;
constexpr std::size_t kMostCauses = 24;

} // namespace

bool Trace::isLibraryCode(SourceLocation location) const {
  if (location.isInvalid() || isInLibrary(parsed.sources(), location)) return true;
  const std::string library = parsed.libraryOf(location);
  return !library.empty() && library != home;
}

std::size_t Trace::usersDepth() const {
  std::size_t depth = calls.size();
  for (SourceLocation shown = here; depth > 0 && isLibraryCode(shown);) shown = calls[--depth].site;
  return depth;
}

Diagnostic Trace::describe() const {
  std::size_t depth = usersDepth();
  Diagnostic diagnostic{.location = parsed.locate(depth < calls.size() ? calls[depth].site : here)};
  if (depth < calls.size())
    diagnostic.notes.push_back(
        {parsed.locate(here), text("reached through '{0}'", calls[depth].callee->getNameAsString())});
  for (; depth > 0; --depth) {
    const Call& call = calls[depth - 1];
    if (!isLibraryCode(call.site))
      diagnostic.notes.push_back(
          {parsed.locate(call.site), text("'{0}' is called from here", call.callee->getNameAsString())});
  }
  return diagnostic;
}

Diagnostic Trace::explain(std::string message) const {
  Diagnostic diagnostic = describe();
  if (const std::size_t depth = usersDepth(); depth < calls.size())
    message =
        text("{0}; move the call of '{1}' out of the region{2}", llvm::StringRef(message).split("; ").first,
             calls[depth].callee->getNameAsString(), message.ends_with("NDEBUG") ? ", or define NDEBUG" : "");
  diagnostic.message = std::move(message);
  return diagnostic;
}

void Trace::check(llvm::ArrayRef<Finding> findings) const {
  using enum Effect;
  // The executor follows each of these, and notes what it reads and writes.
  static const EffectPolicy kPolicy{EffectPolicy::Analysis::Call,
                                    {WritesArgument, ThreadIndex, ResolvedVirtualCall, Lambda, SharedUse,
                                     Destructor, TemporaryWithDestructor}};
  if (std::optional<std::string> objection = kPolicy.objectionTo(findings))
    throw Refusal(explain(*std::move(objection)));
}

bool Trace::attempt(llvm::function_ref<void()> work) {
  try {
    work();
    return true;
  } catch (const Refusal& refusal) {
    // The elements of an array are refused one by one, in one place.
    const auto isThere = [&](const Diagnostic& known) {
      return known.location == refusal.diagnostic.location;
    };
    if (causes.size() < kMostCauses && llvm::none_of(causes, isThere)) causes.push_back(refusal.diagnostic);
    return false;
  }
}

void Trace::spend(std::uint64_t units) const {
  spent += units;
  if (spent > kMostWork) throw TooLarge("it is too large to analyse; annotate a smaller part");
}

bool Trace::isShortOfWork() const { return spent > kMostWork / 2; }

} // namespace approxcc
