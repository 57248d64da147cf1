#pragma once

#include "analysis/frontend/syntax.h"

// What a kernel's statements read and write, and where they go on.
namespace approxcc::contraction {

bool contains(const Stmt* root, const Stmt* node);
bool declares(const Stmt* root, const VarDecl* variable);

/// Null for an `if` that declares something, as for any other statement.
const IfStmt* asPlainIf(const Stmt* statement);
/// Without `#pragma unroll`, and without what the compiler wraps a whole expression in.
const Stmt* bare(const Stmt* statement);

/// What an assignment, an increment or a decrement changes. Null for any other node.
const Expr* targetOf(const Stmt* node);
/// That, or the outputs of inline assembly.
std::vector<const Expr*> targetsOf(const Stmt* node);
/// What `=` assigns. Null for any other node.
const Expr* plainlyAssigned(const Stmt* node);
/// The variable that an lvalue is, or is a part of. Null if a pointer or a reference leads to it.
const VarDecl* ownerOf(const Expr* lvalue);

struct Writes {
  /// The locals and parameters that it may change, apart from those that it declares.
  std::vector<const VarDecl*> variables;
  /// Its assignments to anything else but shared variables.
  std::vector<const Expr*> stores;

  [[nodiscard]] bool empty() const { return variables.empty() && stores.empty(); }
};
Writes writesOf(const Stmt* statement);

/// Whether it has a `return`, or a `break` or `continue` that leaves it.
bool mayLeave(const Stmt* statement);

/// Whether the node, or a function that it calls, loads through a pointer or at an index.
bool isAccess(const Stmt* node);

/// Whether the node calls a function of the user's with a loop that real numbers may keep running.
bool callsOpenLoop(const Stmt* node);

} // namespace approxcc::contraction
