#pragma once

#include "analysis/effects/effects.h"
#include "analysis/frontend/parse.h"

namespace approxcc {

/// A region takes more work than its analysis may. Unlike a Refusal, it ends the analysis.
class TooLarge : public Error {
public:
  using Error::Error;
};

/// Where abstract execution is, how it got there, what that took, and what was refused on the way.
class Trace {
public:
  struct Call {
    SourceLocation site;
    const FunctionDecl* callee = nullptr;
  };

  Trace(const Parsed& parsed, const Subject& subject)
      : parsed(parsed), home(parsed.libraryOf(subject.code->getBeginLoc())) {}

  /// Points at the last line of the user's own code on the way here, with the calls as notes.
  [[nodiscard]] Diagnostic describe() const;

  /// The message is a cause, `; ` and a remedy. In a library's code, the remedy becomes one for the user's call.
  template <class... Args> [[noreturn]] void refuse(const char* pattern, Args&&... args) const {
    throw Refusal(explain(text(pattern, std::forward<Args>(args)...)));
  }

  /// Refuses an effect that a model would drop or could not follow.
  void check(llvm::ArrayRef<Finding> findings) const;

  /// Adds a Refusal that `work` throws to `causes`, so that one analysis finds them all. Returns whether it had none.
  bool attempt(llvm::function_ref<void()> work);

  /// Counts work, of which a unit is about one expression. Throws TooLarge.
  void spend(std::uint64_t units) const;
  /// Whether so much is spent that precision must give way.
  [[nodiscard]] bool isShortOfWork() const;

  /// Whether the user cannot be asked to edit that place.
  [[nodiscard]] bool isLibraryCode(SourceLocation location) const;

  SourceLocation here;
  std::vector<Call> calls;
  std::vector<Diagnostic> causes;

private:
  /// How many of `calls` lead to the last line of the user's own code.
  [[nodiscard]] std::size_t usersDepth() const;
  [[nodiscard]] Diagnostic explain(std::string message) const;

  const Parsed& parsed;
  /// The library that holds the region itself, whose code is then the user's.
  const std::string home;
  mutable std::uint64_t spent = 0;
};

} // namespace approxcc
