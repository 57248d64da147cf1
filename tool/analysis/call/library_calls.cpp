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

bool isCallableByName(const FunctionDecl* function) {
  const llvm::ArrayRef<QualType> types = parameterTypesOf(function);
  return function->getIdentifier() && takesNumbers(function) &&
         llvm::all_of(types, [](QualType type) { return type->isArithmeticType(); }) &&
         (function->getDeclContext()->getRedeclContext()->isTranslationUnit() || llvm::all_equal(types));
}

std::optional<BytesCall> asBytesCall(const CallExpr* call) {
  const FunctionDecl* callee = call->getDirectCallee();
  if (!callee || !callee->getIdentifier() || !isLibrary(callee) || call->getNumArgs() != 3)
    return std::nullopt;
  llvm::StringRef name = callee->getName();
  name.consume_front("__builtin_");
  if (!llvm::is_contained({"memcpy", "memmove", "memset"}, name)) return std::nullopt;

  const auto typed = [&](const Expr* pointer) {
    for (pointer = pointer->IgnoreParens();
         pointer->getType()->isVoidPointerType() && isa<CastExpr>(pointer);) {
      const auto* conversion = cast<CastExpr>(pointer);
      if (conversion->getCastKind() != CK_BitCast && conversion->getCastKind() != CK_NoOp) break;
      pointer = conversion->getSubExpr()->IgnoreParens();
    }
    return std::pair(pointer,
                     callee->getASTContext().getBaseElementType(pointer->getType()->getPointeeType()));
  };
  BytesCall bytes;
  std::tie(bytes.to, bytes.toType) = typed(call->getArg(0));
  if (name != "memset") std::tie(bytes.from, bytes.fromType) = typed(call->getArg(1));
  return bytes;
}

bool isBarrierOfBlock(const FunctionDecl* barrier) {
  return barrier->getName().starts_with("__syncthreads") || barrier->getName() == "__barrier_sync";
}

bool staysInBlock(const FunctionDecl* function, Effect effect) {
  if (effect == Effect::Barrier)
    return llvm::is_contained({"__syncwarp", "__threadfence_block"}, function->getName());
  return effect == Effect::Atomic ||
         (effect == Effect::WarpIntrinsic && function->getName().starts_with("__"));
}

std::optional<ToolkitFunction> opaqueFunctionOf(const FunctionDecl* callee) {
  if (!isLibrary(callee)) return std::nullopt;
  const std::optional<ToolkitFunction> function = toolkitEntryOf(callee);
  if (function && !function->isComputation()) return function;
  if (callee->getIdentifier() && callee->getName() == "this_thread_block") return ToolkitFunction{.cost = 0};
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
