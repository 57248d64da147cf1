#include "analysis/call/library_calls.h"

#include "support/error.h"

#include <llvm/Support/Path.h>

namespace approxcc {
namespace {

/// The toolkit's 16-bit arithmetic is written in assembly, and all of it is pure but what the table refuses.
bool isSixteenBitArithmetic(const FunctionDecl* function) {
  const SourceManager& sources = function->getASTContext().getSourceManager();
  const llvm::StringRef file = sources.getFilename(sources.getExpansionLoc(function->getLocation()));
  return llvm::is_contained({"cuda_fp16", "cuda_bf16"}, llvm::sys::path::stem(file));
}

} // namespace

llvm::ArrayRef<QualType> parameterTypesOf(const FunctionDecl* function) {
  return function->getType().getCanonicalType()->castAs<FunctionProtoType>()->getParamTypes();
}

bool takesNumbers(const FunctionDecl* function) {
  return !isa<CXXMethodDecl>(function) && !function->getReturnType()->isReferenceType() &&
         llvm::all_of(parameterTypesOf(function), [](QualType type) { return type->isScalarType(); });
}

std::optional<ToolkitFunction> opaqueFunctionOf(const FunctionDecl* callee) {
  if (!isLibrary(callee)) return std::nullopt;
  const std::optional<ToolkitFunction> function = toolkitEntryOf(callee);
  if (function && !function->isComputation()) return function;
  if (isSixteenBitArithmetic(callee)) return ToolkitFunction{.cost = 2};
  return takesNumbers(callee) ? function : std::nullopt;
}

std::string threadIndexName(const FunctionDecl* getter) {
  llvm::StringRef variable = cast<CXXMethodDecl>(getter)->getParent()->getName();
  variable.consume_front("__cuda_builtin_");
  variable.consume_back("_t");
  return text("{0}.{1}", variable, getter->getName().back());
}

} // namespace approxcc
