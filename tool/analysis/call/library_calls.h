#pragma once

#include "analysis/effects/effects.h"

namespace approxcc {

/// Canonical, and without qualifiers.
llvm::ArrayRef<QualType> parameterTypesOf(const FunctionDecl* function);

/// Whether it has the form of a C function, and not of an overload for a class.
bool takesNumbers(const FunctionDecl* function);

/// Nothing for a function whose body is followed.
std::optional<ToolkitFunction> opaqueFunctionOf(const FunctionDecl* callee);

/// `threadIdx.x` for Clang's `__cuda_builtin_threadIdx_t::__fetch_builtin_x`.
std::string threadIndexName(const FunctionDecl* getter);

} // namespace approxcc
