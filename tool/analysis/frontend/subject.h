#pragma once

#include "analysis/frontend/syntax.h"
#include "support/error.h"

namespace approxcc {

/// The code that a pragma marks, in one instantiation.
struct Subject {
  RegionForm form = RegionForm::Function;
  /// The annotated function, or the one that holds the annotated statement.
  const FunctionDecl* function = nullptr;
  /// The function's body, or the statement.
  const Stmt* code = nullptr;

  [[nodiscard]] ASTContext& context() const { return function->getASTContext(); }
  [[nodiscard]] const SourceManager& sources() const { return context().getSourceManager(); }
  /// `function`, or for a lambda the function around it. Null for a lambda outside any function.
  [[nodiscard]] const FunctionDecl* namedFunction() const;
  /// The class of `this`, or null.
  [[nodiscard]] const CXXRecordDecl* thisClass() const;
  [[nodiscard]] bool holds(SourceLocation location) const;
  [[nodiscard]] bool follows(const Decl* declaration) const;
};

inline Subject wholeOf(const FunctionDecl* function) {
  return {RegionForm::Function, function, function->getBody()};
}

/// A region is unsafe or unsupported.
class Refusal : public Error {
public:
  explicit Refusal(Diagnostic diagnostic) : Error(diagnostic.message), diagnostic(std::move(diagnostic)) {}
  Diagnostic diagnostic;
};

/// `where` gives the place, the notes and the severity.
template <class... Args> [[noreturn]] void refuseAt(Diagnostic where, const char* pattern, Args&&... args) {
  where.message = text(pattern, std::forward<Args>(args)...);
  throw Refusal(std::move(where));
}

template <class... Args>
[[noreturn]] void refuseAt(const Location& where, const char* pattern, Args&&... args) {
  refuseAt(Diagnostic{.location = where}, pattern, std::forward<Args>(args)...);
}

} // namespace approxcc
