#pragma once

#include "ir/region.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>

// Questions to Clang's syntax tree.
namespace approxcc {

Location locate(const clang::SourceManager& sources, clang::SourceLocation location);
/// Whether the place lies in a system header, or in a macro that is used in one.
bool isInLibrary(const clang::SourceManager& sources, clang::SourceLocation location);
bool isWithin(const clang::SourceManager& sources, clang::SourceLocation location, clang::SourceRange range);

/// Whether the toolkit, the standard library or the compiler declares it.
bool isLibrary(const clang::Decl* declaration);
/// The declaration as it is written: for an instantiation, the template's.
const clang::Decl* patternOf(const clang::Decl* declaration);
/// Whether it is a `const` variable whose value is known while compiling.
bool isCompileTimeConstant(const clang::VarDecl* variable);
bool isShared(const clang::VarDecl* variable);
/// What makes a name in the namespaces around `scope` valid anywhere: `::`, `::physics::`.
std::string qualifierOf(const clang::DeclContext* scope);

/// Leaves out anonymous namespaces and source locations.
clang::PrintingPolicy plainPolicy(const clang::ASTContext& context);
/// The type as C++ that means the same in any scope.
std::string qualifiedTypeName(const clang::ASTContext& context, clang::QualType type);
/// For float, double, half and bfloat16.
std::optional<ScalarType> realTypeOf(clang::QualType type);

/// As written: `threadIdx.x` has none.
std::vector<const clang::Stmt*> childrenOf(const clang::Stmt* parent);
/// Tries `root`, which may be null, and all below it, parents first.
bool anyNode(const clang::Stmt* root, llvm::function_ref<bool(const clang::Stmt*)> holds);
void forEachNode(const clang::Stmt* root, llvm::function_ref<void(const clang::Stmt*)> visit);
bool mentions(const clang::Stmt* root, const clang::VarDecl* variable);

// Each of these gives nothing for a node of another kind.
/// Through parentheses and implicit casts.
const clang::VarDecl* variableNamedBy(const clang::Stmt* node);
std::vector<const clang::VarDecl*> variablesDeclaredBy(const clang::Stmt* node);
/// Of a direct call or a construction.
const clang::FunctionDecl* calleeOf(const clang::Stmt* node);
/// What parentheses, a full expression, a default argument or a default initialiser hold.
const clang::Expr* wrappedBy(const clang::Expr* expression);

/// The statement with which some code ends. Null for an empty block.
const clang::Stmt* lastIn(const clang::Stmt* code);

/// A loop of any of the four kinds. Only `body` is always there.
struct Loop {
  std::vector<const clang::Stmt*> setup;
  const clang::DeclStmt* conditionVariable = nullptr;
  const clang::Expr* condition = nullptr;
  /// The variable of a loop over a range.
  const clang::DeclStmt* element = nullptr;
  const clang::Stmt* body = nullptr;
  const clang::Expr* increment = nullptr;
  bool testsLast = false;
};
std::optional<Loop> asLoop(const clang::Stmt* statement);
inline bool isLoop(const clang::Stmt* statement) { return asLoop(statement).has_value(); }

} // namespace approxcc
