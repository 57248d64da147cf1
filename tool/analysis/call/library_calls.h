#pragma once

#include "analysis/effects/effects.h"

namespace approxcc {

/// Canonical, and without qualifiers.
llvm::ArrayRef<QualType> parameterTypesOf(const FunctionDecl* function);

/// Whether it has the form of a C function, and not of an overload for a class.
bool takesNumbers(const FunctionDecl* function);

/// Whether `::name(arguments)` calls the same function.
bool isCallableByName(const FunctionDecl* function);

/// A call of memcpy, memmove or memset. An array counts as its elements.
struct BytesCall {
  const Expr* to = nullptr;
  QualType toType;
  /// Null for memset.
  const Expr* from = nullptr;
  QualType fromType;
};
std::optional<BytesCall> asBytesCall(const CallExpr* call);

/// For a barrier: whether it waits for all threads of the block, and for no others.
bool isBarrierOfBlock(const FunctionDecl* barrier);
/// Whether a function with that effect concerns only threads of the caller's block, if its operands do.
bool staysInBlock(const FunctionDecl* function, Effect effect);

/// Nothing for a function whose body is followed.
std::optional<ToolkitFunction> opaqueFunctionOf(const FunctionDecl* callee);

/// `threadIdx.x` for Clang's `__cuda_builtin_threadIdx_t::__fetch_builtin_x`.
std::string threadIndexName(const FunctionDecl* getter);

} // namespace approxcc
