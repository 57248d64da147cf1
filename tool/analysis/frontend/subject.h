#pragma once

#include "ir/region.h"
#include "support/error.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>

namespace approxcc {

/// The code that a pragma marks, in one instantiation.
struct Subject {
  RegionForm form = RegionForm::Function;
  /// The annotated function, or the one that holds the annotated statement.
  const clang::FunctionDecl* function = nullptr;
  /// The function's body, or the statement.
  const clang::Stmt* code = nullptr;

  [[nodiscard]] clang::ASTContext& context() const { return function->getASTContext(); }
  /// `function`, or for a lambda the function around it. Null for a lambda outside any function.
  [[nodiscard]] const clang::FunctionDecl* namedFunction() const;
  /// The class of `this`, or null.
  [[nodiscard]] const clang::CXXRecordDecl* thisClass() const;
  [[nodiscard]] bool holds(clang::SourceLocation location) const;
};

/// A region is unsafe or unsupported.
class Refusal : public Error {
public:
  explicit Refusal(Diagnostic diagnostic) : Error(diagnostic.message), diagnostic(std::move(diagnostic)) {}
  Diagnostic diagnostic;
};

Location locate(const clang::SourceManager& sources, clang::SourceLocation location);

/// Whether the toolkit, the standard library or the compiler declares it.
bool isLibrary(const clang::Decl* declaration);

/// Whether it is a `const` variable whose value is known while compiling.
bool isCompileTimeConstant(const clang::VarDecl* variable);

/// The type as C++ that means the same in any scope.
std::string qualifiedTypeName(const clang::ASTContext& context, clang::QualType type);

} // namespace approxcc
