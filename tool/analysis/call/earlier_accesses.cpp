#include "analysis/call/earlier_accesses.h"

#include "analysis/call/variables.h"
#include "analysis/frontend/call_sites.h"

#include <clang/Basic/Builtins.h>

namespace approxcc {
namespace {

struct Access {
  const Expr* lvalue = nullptr;
  bool isStore = false;
};

/// Those that are made whenever the code runs to its end.
void addCertainAccesses(const Stmt* code, std::vector<Access>& accesses) {
  if (!code || isa<LambdaExpr, UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, StmtExpr>(code)) return;
  std::vector<const Stmt*> certain;
  const auto* binary = dyn_cast<BinaryOperator>(code);
  if (const auto* branch = dyn_cast<IfStmt>(code))
    certain = {branch->getInit(), branch->isConstexpr() ? nullptr : branch->getCond()};
  else if (const auto* choice = dyn_cast<AbstractConditionalOperator>(code))
    certain = {choice->getCond()};
  else if (binary && binary->isLogicalOp())
    certain = {binary->getLHS()};
  else if (const auto* loop = dyn_cast<ForStmt>(code))
    certain = {loop->getInit()};
  else if (const auto* call = dyn_cast<CallExpr>(code);
           call && call->getBuiltinCallee() == Builtin::BI__builtin_assume)
    return;
  else if (isa<Expr, DeclStmt, CompoundStmt>(code))
    certain = childrenOf(code);
  for (const Stmt* part : certain) addCertainAccesses(part, accesses);

  if (const auto* load = dyn_cast<ImplicitCastExpr>(code); load && load->getCastKind() == CK_LValueToRValue)
    accesses.push_back({load->getSubExpr()});
  if (binary && binary->isAssignmentOp()) accesses.push_back({binary->getLHS(), true});
  if (const auto* copy = dyn_cast<CXXConstructExpr>(code);
      copy && copy->getConstructor()->isTrivial() && copy->getNumArgs() == 1)
    accesses.push_back({copy->getArg(0)});
  if (const auto* call = dyn_cast<CXXOperatorCallExpr>(code); call && call->getOperator() == OO_Equal &&
                                                              call->getDirectCallee() &&
                                                              call->getDirectCallee()->isTrivial())
    accesses.insert(accesses.end(), {{call->getArg(0), true}, {call->getArg(1)}});
}

/// Whether it makes an object whose end runs code.
bool bringsDestructor(const Stmt* node) {
  return isa<CXXBindTemporaryExpr>(node) || llvm::any_of(variablesDeclaredBy(node), [](const VarDecl* local) {
           return !destructorsOf(local->getType()).empty();
         });
}

struct Search {
  const Parsed& parsed;
  const Subject& subject;
  const Outside& outside;
  const std::size_t slot;
  const Stmt* body = subject.function->getBody();
  const ParentMap parents{subject.function->getBody()};

  [[nodiscard]] EarlierAccess run() const {
    if (anyNode(body, [](const Stmt* node) { return isa<LabelStmt>(node); })) return EarlierAccess::None;
    EarlierAccess found = EarlierAccess::None;
    for (const Access& access : accessesOnTheWay()) {
      if (!mayName(access.lvalue) || !keepsItsAddress(access.lvalue) || !isOfSlot(access.lvalue)) continue;
      if (access.isStore &&
          !anyBetween(access.lvalue, [](const Stmt* node) { return mayMeetOthers(node, 0); }))
        return EarlierAccess::OwnStore;
      found = EarlierAccess::Any;
    }
    return found;
  }

  [[nodiscard]] std::vector<Access> accessesOnTheWay() const {
    std::vector<Access> accesses;
    for (const Stmt *inner = subject.code, *outer = nullptr; (outer = parents.getParent(inner));
         inner = outer) {
      if (const auto* branch = dyn_cast<IfStmt>(outer); branch && !branch->isConstexpr())
        addCertainAccesses(branch->getCond(), accesses);
      // A case label lets a thread in behind the statements before it.
      if (!isa<CompoundStmt>(outer) || isa_and_nonnull<SwitchStmt>(parents.getParent(outer))) continue;
      const std::size_t known = accesses.size();
      for (const Stmt* sibling : childrenOf(outer)) {
        if (sibling == inner) break;
        addCertainAccesses(sibling, accesses);
      }
      if (llvm::any_of(childrenOf(outer), [](const Stmt* child) { return isa<SwitchCase>(child); }))
        accesses.resize(known);
    }
    return accesses;
  }

  /// Whether the lvalue names each variable that the slot's address needs. Equal names may be other variables.
  [[nodiscard]] bool mayName(const Expr* lvalue) const {
    const auto isNamed = [&](const OuterObject& object) {
      const auto* variable = dyn_cast_or_null<VarDecl>(object.root);
      return variable ? mentions(lvalue, variable) : !object.root;
    };
    const OuterObject& object = outside.objectOf(slot);
    return lvalue->isGLValue() && isNamed(object) &&
           llvm::all_of(llvm::seq(outside.slots.size()), [&](std::size_t other) {
             return !object.addressSources[other] || isNamed(outside.objectOf(other));
           });
  }

  /// Tries the code that may run after the lvalue and before the region.
  [[nodiscard]] bool anyBetween(const Expr* lvalue, llvm::function_ref<bool(const Stmt*)> holds) const {
    const Stmt* repeated = nullptr;
    for (const Stmt* outer = parents.getParent(subject.code); outer; outer = parents.getParent(outer))
      if (isLoop(outer) && !isWithin(subject.sources(), lvalue->getBeginLoc(), outer->getSourceRange()))
        repeated = outer;
    // An expression's parts run in no fixed order, so all of it counts.
    const Stmt* whole = lvalue;
    while (isa_and_nonnull<Expr>(parents.getParent(whole))) whole = parents.getParent(whole);
    const SourceRange between(whole->getBeginLoc(), subject.code->getBeginLoc());
    const auto isBetween = [&](SourceLocation location) {
      return isWithin(subject.sources(), location, between) && !subject.holds(location);
    };
    return anyNode(repeated, holds) || anyNode(body, [&](const Stmt* node) {
             const bool endsBetween = isa<DeclStmt>(node) && bringsDestructor(node) &&
                                      isBetween(parents.getParent(node)->getEndLoc());
             return (endsBetween || isBetween(node->getBeginLoc())) && holds(node);
           });
  }

  static bool mayDoMoreThanCompute(const Stmt* node) {
    const FunctionDecl* callee = calleeOf(node);
    if (!callee) return isa<CallExpr, CXXDeleteExpr, AsmStmt>(node) || bringsDestructor(node);
    const std::optional<ToolkitFunction> function = opaqueFunctionOf(callee);
    return function ? function->effect != Effect::None : !callee->isTrivial();
  }

  /// Whether it may hand the thread's stores on to other threads, as a barrier does.
  static bool mayMeetOthers(const Stmt* node, int depth) {
    constexpr int kDeepestCall = 4;
    if (!mayDoMoreThanCompute(node)) return false;
    const FunctionDecl* callee = calleeOf(node);
    const auto* method = dyn_cast_or_null<CXXMethodDecl>(callee);
    if (!callee || !callee->isDefined() || opaqueFunctionOf(callee) || (method && method->isVirtual()) ||
        depth == kDeepestCall)
      return true;
    bool meets = false;
    forEachOwnNode(callee->getDefinition(),
                   [&](const Stmt* inner) { meets = meets || mayMeetOthers(inner, depth + 1); });
    return meets;
  }

  [[nodiscard]] bool keepsItsAddress(const Expr* lvalue) const {
    bool readsMemory = false;
    const bool changes = anyNode(lvalue, [&](const Stmt* part) {
      const auto* load = dyn_cast<ImplicitCastExpr>(part);
      if (!load || load->getCastKind() != CK_LValueToRValue) {
        readsMemory |= isa<CallExpr>(part);
        return writtenBy(part) != nullptr;
      }
      const VarDecl* variable = variableHolding(load->getSubExpr());
      if (!variable || !isAutomatic(variable) || addressEscapes(subject, variable))
        return readsMemory = true, false;
      return anyBetween(lvalue, [&](const Stmt* node) { return mayChange(parents, node, variable); });
    });
    const auto mayChangeMemory = [](const Stmt* node) {
      const Expr* target = writtenBy(node);
      const auto* call = dyn_cast<CXXOperatorCallExpr>(node);
      return mayDoMoreThanCompute(node) || (call && call->isAssignmentOp()) ||
             (target && !target->getType()->isRealFloatingType());
    };
    const auto frees = [](const Stmt* node) {
      return isa<CXXDeleteExpr>(node) || bringsDestructor(node) ||
             (calleeOf(node) && calleeOf(node)->getNameAsString() == "free");
    };
    return !changes && !anyBetween(lvalue, frees) && !(readsMemory && anyBetween(lvalue, mayChangeMemory));
  }

  [[nodiscard]] bool isOfSlot(const Expr* lvalue) const {
    Executor executor(parsed, subject, [](const std::string&) { return std::nullopt; });
    return llvm::any_of(executor.slotsOf(lvalue), [&](std::size_t other) {
      return executor.memory.outside.slots[other].term.code.text == outside.slots[slot].term.code.text;
    });
  }
};

} // namespace

EarlierAccess earlierAccessTo(std::size_t slot, const Parsed& parsed, const Subject& subject,
                              const Outside& outside) {
  return Search{parsed, subject, outside, slot}.run();
}

} // namespace approxcc
