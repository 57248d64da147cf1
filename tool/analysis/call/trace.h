#pragma once

#include "analysis/effects/effects.h"
#include "analysis/frontend/subject.h"

namespace approxcc {

/// Where abstract execution is, and how it got there.
class Trace {
public:
  struct Call {
    SourceLocation site;
    const FunctionDecl* callee = nullptr;
  };

  explicit Trace(const SourceManager& sources) : sources(sources) {}

  /// Points at the last line of the user's own code on the way here, with the calls as notes.
  [[nodiscard]] Diagnostic describe(std::string message = {}) const;

  template <class... Args> [[noreturn]] void refuse(const char* pattern, Args&&... args) const {
    throw Refusal(describe(text(pattern, std::forward<Args>(args)...)));
  }

  /// Refuses an effect that a model would drop or could not follow.
  void check(llvm::ArrayRef<Finding> findings) const;

  SourceLocation here;
  std::vector<Call> calls;

private:
  const SourceManager& sources;
};

} // namespace approxcc
