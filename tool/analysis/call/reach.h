#pragma once

#include "analysis/frontend/subject.h"
#include "analysis/frontend/token_stream.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>

namespace approxcc {

/// All that some code refers to, directly or through the user's other declarations.
class Reach : public ConstDynamicRecursiveASTVisitor {
public:
  /// Starts from a region's code and the types of its function.
  explicit Reach(const Subject& subject);

  void add(const Decl* declaration);
  void add(QualType type);
  void add(const TemplateArgument& argument);

  /// Also visits those that `visit` adds.
  void forEachUserDeclaration(llvm::function_ref<void(const Decl*)> visit) {
    for (std::size_t done = 0; done < userDeclarations.size();) visit(userDeclarations[done++]);
  }

  /// Whether the function, or one that is instantiated from it, is called.
  [[nodiscard]] bool calls(const FunctionDecl* function) const {
    return calledPatterns.contains(function->getCanonicalDecl());
  }

  /// In the order in which they are first met.
  llvm::SetVector<const Decl*> userDeclarations;
  llvm::SetVector<const Decl*> libraryDeclarations;
  /// Default arguments and members' default initialisers, which are written elsewhere than they run.
  llvm::SetVector<const Expr*> defaults;

  /// The values of `sizeof` and `alignof`.
  std::vector<std::uint64_t> sizes;

  bool TraverseDecl(const Decl* declaration) override;
  bool VisitExpr(const Expr* expression) override;
  bool VisitValueDecl(const ValueDecl* declaration) override;
  bool VisitType(const Type* type) override;

private:
  void addParts(const Decl* declaration);
  void addDestructor(QualType type);

  const ASTContext& context;
  llvm::DenseSet<const Decl*> calledPatterns;
};

// fingerprint.cpp
/// Sets the hashes of a region that has its inputs, outputs and clauses. They cover the tokens, types and constants
/// of its code and of all that it reaches. A library's declarations count by name, as those tokens spell it.
/// `meaning` is whatever else decides what the code computes.
void addFingerprints(Region& region, const Subject& subject, const Reach& reach, const TokenStream& tokens,
                     const std::string& meaning = "");

/// The user's tokens that a region's meaning depends on.
std::vector<SourceRange> reachedCode(const Subject& subject, const Reach& reach);

} // namespace approxcc
