#pragma once

#include <clang/AST/ExprCXX.h>
#include <clang/AST/Stmt.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <vector>

// Questions to a kernel's syntax tree.
namespace approxcc::contraction {

/// As written: `threadIdx.x` has none, and neither has a lambda.
std::vector<const clang::Stmt*> childrenOf(const clang::Stmt* parent);
/// Visits `root` and all below it, parents first.
void forEachNode(const clang::Stmt* root, llvm::function_ref<void(const clang::Stmt*)> visit);
bool anyNode(const clang::Stmt* root, llvm::function_ref<bool(const clang::Stmt*)> holds);
bool contains(const clang::Stmt* root, const clang::Stmt* node);
bool declares(const clang::Stmt* root, const clang::VarDecl* variable);

bool isLoop(const clang::Stmt* statement);
/// Without `#pragma unroll`, and without what the compiler wraps a whole expression in.
const clang::Stmt* bare(const clang::Stmt* statement);

/// What an assignment, an increment or a decrement changes. Null for any other node.
const clang::Expr* targetOf(const clang::Stmt* node);
/// What `=` assigns. Null for any other node.
const clang::Expr* plainlyAssigned(const clang::Stmt* node);
/// The variable that an lvalue is, or is a part of. Null if a pointer or a reference leads to it.
const clang::VarDecl* ownerOf(const clang::Expr* lvalue);
const clang::VarDecl* variableNamedBy(const clang::Expr* expression);
bool isShared(const clang::VarDecl* variable);

struct Writes {
  /// The locals and parameters that it may change, apart from those that it declares.
  std::vector<const clang::VarDecl*> variables;
  /// Its assignments to anything else but shared variables.
  std::vector<const clang::Expr*> stores;
};
Writes writesOf(const clang::Stmt* statement);

/// Whether it has a `return`, or a `break` or `continue` that leaves it.
bool mayLeave(const clang::Stmt* statement);

} // namespace approxcc::contraction
