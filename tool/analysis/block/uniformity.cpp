#include "analysis/block/uniformity.h"

#include "analysis/call/library_calls.h"
#include "analysis/call/variables.h"

#include <clang/AST/ASTLambda.h>

namespace approxcc {
namespace {

const Expr* conditionIn(const Stmt* statement) {
  if (const auto* branch = dyn_cast<IfStmt>(statement)) return branch->getCond();
  if (const auto* choice = dyn_cast<SwitchStmt>(statement)) return choice->getCond();
  return isLoop(statement) ? asLoop(statement)->condition : nullptr;
}

} // namespace

bool mayRepeat(const Subject& subject) {
  return anyNode(subject.function->getBody(), [&](const Stmt* node) {
    return isa<LabelStmt>(node) ||
           (isLoop(node) && node != subject.code &&
            isWithin(subject.sources(), subject.code->getBeginLoc(), node->getSourceRange()));
  });
}

bool isThreadIndex(const Stmt* node) {
  const auto* property = dyn_cast<PseudoObjectExpr>(node);
  const FunctionDecl* getter =
      property && property->getResultExpr() ? calleeOf(property->getResultExpr()) : calleeOf(node);
  const auto* owner = dyn_cast_or_null<CXXRecordDecl>(getter ? getter->getDeclContext() : nullptr);
  return owner && owner->getName() == "__cuda_builtin_threadIdx_t";
}

bool Uniformity::mayVary(const ValueDecl* variable) {
  followed.clear();
  followedObjects.clear();
  return variable ? variableVaries(variable) : argumentVaries(subject.function, nullptr);
}

bool Uniformity::mayVary(const FunctionDecl* owner, const Stmt* code) {
  followed.clear();
  followedObjects.clear();
  return codeVaries(owner, code);
}

bool Uniformity::variableVaries(const ValueDecl* declaration) {
  if (!isAutomatic(declaration) || !followed.insert(declaration).second) return false;
  if (const auto* binding = dyn_cast<BindingDecl>(declaration))
    return variableVaries(binding->getDecomposedDecl());
  const auto* variable = cast<VarDecl>(declaration);
  const auto* owner = dyn_cast<FunctionDecl>(variable->getDeclContext());
  if (!owner || !owner->hasBody() || leftVarying.contains(variable)) return true;
  // A lambda that the host made has one value in all threads.
  if (!mayRunOnDevice(owner)) return false;
  const auto* parameter = dyn_cast<ParmVarDecl>(variable);
  if (parameter ? argumentVaries(owner, parameter) : codeVaries(owner, variable->getInit())) return true;
  return anyNode(owner->getBody(), [&](const Stmt* node) {
    return mayChange(parentsIn(owner), node, variable) &&
           changeVaries(owner, variable, cast<DeclRefExpr>(node));
  });
}

bool Uniformity::changeVaries(const FunctionDecl* owner, const VarDecl* variable, const DeclRefExpr* name) {
  const SourceLocation place = name->getBeginLoc();
  if (subject.holds(place)) return false;
  if (owner == subject.function && !mayRepeat(subject) &&
      subject.sources().isBeforeInTranslationUnit(subject.code->getEndLoc(), place))
    return false;
  if (name->refersToEnclosingVariableOrCapture() || addressEscapes(subject, variable)) return true;
  const Stmt* whole = name;
  while (isa_and_nonnull<Expr>(parentsIn(owner).getParent(whole))) whole = parentsIn(owner).getParent(whole);
  return codeVaries(owner, whole) || controlVaries(owner, whole, variable->getLocation()) ||
         anyNode(owner->getBody(), llvm::IsaPred<LabelStmt>);
}

bool Uniformity::controlVaries(const FunctionDecl* owner, const Stmt* node, SourceLocation scope) {
  const ParentMap& map = parentsIn(owner);
  for (const Stmt* outer = map.getParent(node);
       outer && !isWithin(subject.sources(), scope, outer->getSourceRange()); outer = map.getParent(outer)) {
    const auto leavesForSome = [&](const Stmt* jump) {
      if (!isa<BreakStmt, ContinueStmt>(jump)) return false;
      for (const Stmt* around = jump; around && around != outer; around = map.getParent(around))
        if (codeVaries(owner, conditionIn(around))) return true;
      return false;
    };
    if (codeVaries(owner, conditionIn(outer)) ||
        ((isLoop(outer) || isa<SwitchStmt>(outer)) && anyNode(outer, leavesForSome)))
      return true;
  }
  return false;
}

bool Uniformity::argumentVaries(const FunctionDecl* function, const ParmVarDecl* parameter) {
  if (!parameter && isLambdaCallOperator(function)) {
    const auto* around = dyn_cast<FunctionDecl>(function->getParent()->getParent());
    return !around || argumentVaries(around, nullptr);
  }
  if (function->hasAttr<CUDAGlobalAttr>() || (!parameter && !followedObjects.insert(function).second))
    return false;
  const std::vector<CallSites::Use> uses = sites.usesOf(function);
  const bool isRelocatable = subject.context().Idents.get("__CUDACC_RDC__").hasMacroDefinition();
  if (uses.empty() ||
      (isRelocatable && subject.context().GetGVALinkageForFunction(function) == GVA_StrongExternal))
    return true;
  return llvm::any_of(uses, [&](const CallSites::Use& use) {
    if (!mayRunOnDevice(use.caller)) return false;
    const auto* call = dyn_cast_or_null<CallExpr>(
        parentsIn(use.caller).getParentIgnoreParenImpCasts(const_cast<Stmt*>(use.name)));
    if (!call || call->getCallee()->IgnoreParenImpCasts() != use.name) return true;
    const unsigned first = isa<CXXOperatorCallExpr>(call) && isa<CXXMethodDecl>(function) ? 1 : 0;
    if (parameter) return codeVaries(use.caller, call->getArg(first + parameter->getFunctionScopeIndex()));
    return codeVaries(use.caller, first == 1 ? call->getArg(0) : use.name);
  });
}

bool Uniformity::codeVaries(const FunctionDecl* owner, const Stmt* code) {
  return anyNode(code, [&](const Stmt* node) {
    if (const auto* name = dyn_cast<DeclRefExpr>(node); name && variableVaries(name->getDecl())) return true;
    return isa<CXXThisExpr>(node) ? argumentVaries(owner, nullptr) : readsThread(node);
  });
}

/// Whether the node may give two threads different values for the same operands.
bool Uniformity::readsThread(const Stmt* node) {
  if (isThreadIndex(node) || isa<AsmStmt, CXXNewExpr>(node)) return true;
  if (isa<CXXDefaultArgExpr, CXXDefaultInitExpr>(node))
    return anyNode(wrappedBy(cast<Expr>(node)), [&](const Stmt* part) { return readsThread(part); });
  const FunctionDecl* callee = calleeOf(node);
  if (!callee) return isa<CallExpr>(node);
  if (callee->isTrivial() || !followed.insert(callee).second) return false;
  if (const std::optional<ToolkitFunction> entry = opaqueFunctionOf(callee))
    return !llvm::is_contained({Effect::None, Effect::WritesArgument, Effect::ThreadIndex}, entry->effect);
  bool reads = !callee->hasBody() || effectOf(node, callee).effect == Effect::VirtualCall;
  if (!reads)
    forEachOwnNode(callee->getDefinition(), [&](const Stmt* part) { reads = reads || readsThread(part); });
  return reads;
}

const ParentMap& Uniformity::parentsIn(const FunctionDecl* function) {
  return parents.try_emplace(function, function->getBody()).first->second;
}

} // namespace approxcc
