#include "analysis/contraction/movability.h"

#include "analysis/effects/toolkit_functions.h"

namespace approxcc::contraction {

using namespace clang;

namespace {

std::optional<ToolkitFunction> toolkitEntryOf(const FunctionDecl* function) {
  return function && isLibrary(function) ? toolkitFunction(function->getNameAsString()) : std::nullopt;
}

bool isCooperation(const ToolkitFunction& function) { return function.cooperation != Cooperation::None; }

bool isWritable(QualType type) {
  return (type->isPointerType() || type->isLValueReferenceType()) &&
         !type->getPointeeType().isConstQualified();
}

/// Walks code and all that it calls.
class EffectFinder {
public:
  EffectFinder(const KernelCode& kernel, bool mustMove) : kernel(kernel), mustMove(mustMove) {}

  void checkOwn(const Stmt* statement) {
    forEachNode(statement, [&](const Stmt* node) {
      place = node;
      check(node, kernel.function());
      if (mustMove) checkOwnNode(node);
    });
  }

  void checkFunction(const FunctionDecl* function) {
    if (const std::optional<ToolkitFunction> entry = toolkitEntryOf(function)) {
      if (entry->effect != ToolkitEffect::Refused || (isCooperation(*entry) && !mustMove)) return;
      if (function->getNameAsString().starts_with("__assert"))
        refuse("it has an assert, which the tiled kernel would not check; move it to the host, or compile "
               "with -DNDEBUG");
      refuse(text("it reaches '{0}', which is {1}{2}", function->getNameAsString(), entry->what,
                  isCooperation(*entry) ? std::string("; ") + kStateIt : ""));
    }
    if (mustMove && function->getNameAsString().starts_with("__nvvm_read_ptx_sreg")) refuseThreadIndex();
    const FunctionDecl* definition = nullptr;
    const Stmt* body = function->getBody(definition);
    if (!body && !isLibrary(function) && !function->isTrivial())
      refuse(text("it calls '{0}', whose body is not visible", function->getNameAsString()));
    if (!body || function->isTrivial() || !seen.insert(definition).second) return;
    const auto visit = [&](const Stmt* node) { check(node, definition); };
    forEachNode(body, visit);
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(definition))
      for (const CXXCtorInitializer* initialiser : constructor->inits())
        forEachNode(initialiser->getInit(), visit);
  }

private:
  [[noreturn]] void refuse(const std::string& message) const { kernel.refuse(place, "{0}", message); }

  [[noreturn]] void refuseThreadIndex() const {
    refuse("a function that it calls reads the thread's index or the launch's shape; read them in the "
           "kernel, and pass them");
  }

  void check(const Stmt* node, const FunctionDecl* function) {
    const bool isOwn = function == kernel.function(), isUsers = !isLibrary(function);
    if (const auto* assembly = dyn_cast<GCCAsmStmt>(node))
      if (isUsers ||
          (mustMove && (assembly->isVolatile() || assembly->getAsmString().find("%%") != std::string::npos)))
        refuse("it has inline assembly, which may have an effect");
    if (isa<CXXNewExpr, CXXDeleteExpr, GotoStmt>(node) && isUsers) refuse("it uses the heap, or has a goto");
    if (isa<LambdaExpr>(node) && isUsers) refuse("it has a lambda; use a function");
    if (const Expr* target = targetOf(node); target && isUsers) checkWrite(target, function);
    // A default argument is written outside the kernel.
    if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(node))
      forEachNode(argument->getExpr(), [&](const Stmt* inner) {
        check(inner, cast<FunctionDecl>(argument->getParam()->getDeclContext()));
      });

    const FunctionDecl* callee = calleeOf(node);
    const auto* method = dyn_cast_or_null<CXXMethodDecl>(callee);
    if (isUsers && isa<CallExpr>(node) && (!callee || (method && method->isVirtual())))
      refuse("it calls through a pointer, or a virtual function");
    if (callee) checkFunction(callee);
    if (mustMove) checkMovableNode(node, isOwn, isUsers);
  }

  void checkWrite(const Expr* target, const FunctionDecl* function) const {
    const VarDecl* owner = ownerOf(target);
    if (owner && (owner->hasLocalStorage() || isShared(owner))) return;
    if (owner && (function != kernel.function() || !mustMove))
      refuse(text("it writes the global '{0}'", owner->getNameAsString()));
    const auto* member = dyn_cast<MemberExpr>(target);
    const bool fillsObject =
        isa<CXXConstructorDecl>(function) && member && isa<CXXThisExpr>(member->getBase()->IgnoreImpCasts());
    if (mustMove && function != kernel.function() && !fillsObject)
      refuse(text("it calls '{0}', which writes through a pointer or a reference; return the value instead",
                  function->getNameAsString()));
  }

  void checkMovableNode(const Stmt* node, bool isOwn, bool isUsers) const {
    const auto* expression = dyn_cast<Expr>(node);
    if (!expression) return;
    if (isUsers && expression->isGLValue() && expression->getType().isVolatileQualified())
      refuse("it has a volatile access");
    const auto* name = dyn_cast<DeclRefExpr>(node);
    if (!isOwn && isa<PseudoObjectExpr>(node)) refuseThreadIndex();
    if (name && isShared(dyn_cast<VarDecl>(name->getDecl())))
      refuse(text("it uses shared memory; {0}", kStateIt));
    const auto* call = dyn_cast<CallExpr>(node);
    const FunctionDecl* callee = calleeOf(node);
    if (!isUsers || !call || !callee || !isLibrary(callee) || targetOf(node)) return;
    // A library's own stores are not looked at, so it may be handed nothing to write but locals.
    for (const auto& [parameter, argument] : llvm::zip(callee->parameters(), call->arguments())) {
      const auto* address = dyn_cast<UnaryOperator>(argument->IgnoreParenImpCasts());
      const VarDecl* owner =
          address && address->getOpcode() == UO_AddrOf ? ownerOf(address->getSubExpr()) : nullptr;
      if (isWritable(parameter->getType()) && !(owner && owner->hasLocalStorage()))
        refuse(text("it calls '{0}', which may write through a pointer or a reference",
                    callee->getNameAsString()));
    }
  }

  /// Slices follow variables by name, so none may have another.
  void checkOwnNode(const Stmt* node) const {
    if (isa<PseudoObjectExpr>(node) && kernel.wordsOf(node).size() != 1)
      refuse("it names the thread's index with `::`");
    for (const VarDecl* local : variablesDeclaredBy(node)) {
      if (isShared(local)) refuse(text("it uses shared memory; {0}", kStateIt));
      if (!local->hasInit()) continue;
      const bool isAlias = local->getType()->isReferenceType() || local->getType()->isPointerType();
      const Expr* value = local->getInit()->IgnoreParenImpCasts();
      const VarDecl* owner =
          local->getType()->isReferenceType() || value->getType()->isArrayType() ? ownerOf(value) : nullptr;
      if (!writesOf(value).variables.empty() || (isAlias && owner && owner->hasLocalStorage()))
        refuse(text("the declaration of '{0}' changes another local, or refers to one",
                    local->getNameAsString()));
      if (local->needsDestruction(kernel.context()) != QualType::DK_none)
        refuse(text("'{0}' has a destructor, which may have an effect", local->getNameAsString()));
    }
  }

  const KernelCode& kernel;
  const bool mustMove;
  /// The kernel's own code that leads to what is being checked.
  const Stmt* place = nullptr;
  std::set<const FunctionDecl*> seen;
};

} // namespace

void checkNoOtherEffects(const KernelCode& kernel) { EffectFinder(kernel, false).checkOwn(kernel.body()); }

void checkMovable(const KernelCode& kernel, const Stmt* statement) {
  EffectFinder(kernel, true).checkOwn(statement);
}

void checkMovable(const KernelCode& kernel, const FunctionDecl* callee) {
  EffectFinder(kernel, true).checkFunction(callee);
}

bool isBarrier(const Stmt* statement) {
  const std::optional<ToolkitFunction> entry = toolkitEntryOf(calleeOf(bare(statement)));
  return entry && entry->cooperation == Cooperation::Barrier;
}

} // namespace approxcc::contraction
