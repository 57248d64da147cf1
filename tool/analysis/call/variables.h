#pragma once

#include "analysis/frontend/subject.h"

#include <clang/AST/ParentMap.h>

namespace approxcc {

/// Whether it is a local variable or a parameter, and so belongs to one thread and one call.
bool isAutomatic(const ValueDecl* declaration);

/// Whether code outside the region may have made a pointer to an automatic variable.
bool addressEscapes(const Subject& subject, const VarDecl* variable);

/// What a built-in assignment, increment or decrement writes. Null for any other node.
const Expr* writtenBy(const Stmt* node);
/// The variable whose own storage an lvalue is, or is a part of. Null for one that a pointer or a reference leads to.
const VarDecl* variableHolding(const Expr* lvalue);
/// For a variable's name: the expression that uses it or its part, if that may do more than read it.
const Stmt* changerOf(const ParentMap& parents, const DeclRefExpr* name);
/// Whether the node is such a name of that variable.
bool mayChange(const ParentMap& parents, const Stmt* node, const VarDecl* variable);

/// The value of a local number that is set to a constant, and that no code outside the region may change.
std::optional<double> fixedValueOf(const Subject& subject, const ValueDecl* declaration);

enum class Liveness : std::uint8_t { Dead, MaybeLive, Live };

/// Whether what the region leaves in an automatic variable is read afterwards.
/// `isReadFirst` says that the region reads it before writing it.
Liveness livenessAfter(const Subject& subject, const VarDecl* variable, bool isReadFirst);

} // namespace approxcc
