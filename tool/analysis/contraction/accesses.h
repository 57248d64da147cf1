#pragma once

#include "analysis/frontend/syntax.h"

// What a kernel's statements read and write, and where they go on.
namespace approxcc::contraction {

bool contains(const clang::Stmt* root, const clang::Stmt* node);
bool declares(const clang::Stmt* root, const clang::VarDecl* variable);

/// Null for an `if` that declares something, as for any other statement.
const clang::IfStmt* asPlainIf(const clang::Stmt* statement);
/// Without `#pragma unroll`, and without what the compiler wraps a whole expression in.
const clang::Stmt* bare(const clang::Stmt* statement);

/// What an assignment, an increment or a decrement changes. Null for any other node.
const clang::Expr* targetOf(const clang::Stmt* node);
/// That, or the outputs of inline assembly.
std::vector<const clang::Expr*> targetsOf(const clang::Stmt* node);
/// What `=` assigns. Null for any other node.
const clang::Expr* plainlyAssigned(const clang::Stmt* node);
/// The variable that an lvalue is, or is a part of. Null if a pointer or a reference leads to it.
const clang::VarDecl* ownerOf(const clang::Expr* lvalue);

struct Writes {
  /// The locals and parameters that it may change, apart from those that it declares.
  std::vector<const clang::VarDecl*> variables;
  /// Its assignments to anything else but shared variables.
  std::vector<const clang::Expr*> stores;

  [[nodiscard]] bool empty() const { return variables.empty() && stores.empty(); }
};
Writes writesOf(const clang::Stmt* statement);

/// Whether it has a `return`, or a `break` or `continue` that leaves it.
bool mayLeave(const clang::Stmt* statement);

/// Whether the node, or a function that it calls, loads through a pointer or at an index.
bool isAccess(const clang::Stmt* node);

/// Whether the node calls a function of the user's with a loop that real numbers may keep running.
bool callsOpenLoop(const clang::Stmt* node);

} // namespace approxcc::contraction
