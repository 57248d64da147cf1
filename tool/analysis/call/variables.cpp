#include "analysis/call/variables.h"

#include <clang/AST/ParentMap.h>
#include <clang/Analysis/CFG.h>
#include <llvm/ADT/DenseSet.h>

namespace approxcc {
namespace {

bool names(const Stmt* statement, const VarDecl* variable) {
  return isa_and_nonnull<DeclRefExpr>(statement) && variableNamedBy(statement) == variable;
}

/// Whether a call has anywhere to keep an address that it is given.
bool mayKeepAddress(const Expr* call) {
  const auto canReceive = [](const Stmt* child) {
    const auto* argument = cast<Expr>(child);
    const QualType type = argument->getType();
    if (type->isPointerType())
      return !type->getPointeeType().isConstQualified() && holdsPointer(type->getPointeeType());
    return argument->isGLValue() && !type.isConstQualified() && holdsPointer(type);
  };
  const auto* operation = dyn_cast<CXXOperatorCallExpr>(call);
  if (operation && operation->isAssignmentOp()) return holdsPointer(call->getType());
  const auto* method = dyn_cast<CXXMemberCallExpr>(call);
  return call->isGLValue() || holdsPointer(call->getType()) || llvm::any_of(call->children(), canReceive) ||
         (method && canReceive(method->getImplicitObjectArgument()));
}

/// Follows a variable's lvalue or address up through the expressions around it.
bool useEscapes(const ParentMap& parents, const Stmt* use) {
  for (const Stmt* parent = parents.getParent(use); parent; use = parent, parent = parents.getParent(use)) {
    const auto* conversion = dyn_cast<CastExpr>(parent);
    if (conversion &&
        (conversion->getCastKind() == CK_LValueToRValue || conversion->getCastKind() == CK_ToVoid))
      return false;
    if (const auto* binary = dyn_cast<BinaryOperator>(parent); binary && binary->isAssignmentOp())
      return binary->getLHS() != use;
    if (isa<CallExpr, CXXConstructExpr>(parent)) return mayKeepAddress(cast<Expr>(parent));
    if (isa<DeclStmt, InitListExpr, ReturnStmt>(parent)) return true;
    if (!isa<Expr>(parent) || isa<LambdaExpr, UnaryExprOrTypeTraitExpr>(parent)) return false;
  }
  return false;
}

/// What a built-in `=` assigns to. Null for any other node, and for none.
const Expr* assignedBy(const Stmt* node) {
  const auto* assignment = dyn_cast_or_null<BinaryOperator>(node);
  return assignment && assignment->getOpcode() == BO_Assign ? assignment->getLHS()->IgnoreParens() : nullptr;
}

/// Searches the control flow, from each use of a variable in the region, for a read outside it.
struct ReadSearch {
  const Subject& subject;
  const VarDecl* variable;
  ParentMap parents{subject.function->getBody()};
  llvm::DenseSet<std::pair<const CFGBlock*, std::size_t>> visited;

  bool finds() {
    const std::unique_ptr<CFG> flow =
        CFG::buildCFG(subject.function, subject.function->getBody(), &subject.context(),
                      CFG::BuildOptions().setAllAlwaysAdd());
    if (!flow) return true;
    for (const CFGBlock* block : *flow)
      for (std::size_t i = 0; i < block->size(); ++i)
        if (const Stmt* statement = at(block, i);
            names(statement, variable) && isInside(statement) && findsFrom(block, i))
          return true;
    return false;
  }

  static const Stmt* at(const CFGBlock* block, std::size_t index) {
    const std::optional<CFGStmt> element = (*block)[index].getAs<CFGStmt>();
    return element ? element->getStmt() : nullptr;
  }

  [[nodiscard]] bool isInside(const Stmt* statement) const { return subject.holds(statement->getBeginLoc()); }

  bool findsFrom(const CFGBlock* block, std::size_t first) {
    for (std::size_t i = first; i <= block->size(); ++i) {
      if (!visited.insert({block, i}).second) return false;
      const Stmt* statement = i < block->size() ? at(block, i) : nullptr;
      if (!statement) continue;
      const bool sets = llvm::is_contained(variablesDeclaredBy(statement), variable) ||
                        names(assignedBy(statement), variable);
      const bool reads =
          names(statement, variable) && assignedBy(parents.getParentIgnoreParens(statement)) != statement;
      if ((sets || reads) && !isInside(statement)) return reads;
    }
    return llvm::any_of(block->succs(), [&](const CFGBlock* next) { return next && findsFrom(next, 0); });
  }
};

} // namespace

bool isAutomatic(const ValueDecl* declaration) {
  const auto* variable = dyn_cast_or_null<VarDecl>(declaration);
  return isa_and_nonnull<BindingDecl>(declaration) ||
         (variable && variable->hasLocalStorage() && !isShared(variable));
}

bool addressEscapes(const Subject& subject, const VarDecl* variable) {
  const auto* owner = dyn_cast<FunctionDecl>(variable->getDeclContext());
  if (!owner || !owner->hasBody()) return true;
  const ParentMap parents(owner->getBody());
  return anyNode(owner->getBody(), [&](const Stmt* use) {
    return names(use, variable) && !subject.holds(use->getBeginLoc()) && useEscapes(parents, use);
  });
}

const Expr* writtenBy(const Stmt* node) {
  if (const auto* binary = dyn_cast<BinaryOperator>(node); binary && binary->isAssignmentOp())
    return binary->getLHS();
  const auto* unary = dyn_cast<UnaryOperator>(node);
  return unary && unary->isIncrementDecrementOp() ? unary->getSubExpr() : nullptr;
}

const VarDecl* variableHolding(const Expr* lvalue) {
  lvalue = lvalue->IgnoreParens();
  if (const auto* member = dyn_cast<MemberExpr>(lvalue))
    return member->isArrow() || member->getMemberDecl()->getType()->isReferenceType()
               ? nullptr
               : variableHolding(member->getBase()->IgnoreImpCasts());
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(lvalue)) {
    const Expr* base = element->getBase()->IgnoreParenImpCasts();
    return base->getType()->isArrayType() ? variableHolding(base) : nullptr;
  }
  const VarDecl* variable = variableNamedBy(lvalue);
  return variable && !variable->getType()->isReferenceType() ? variable : nullptr;
}

const Stmt* changerOf(const ParentMap& parents, const DeclRefExpr* name) {
  if (name->getType().isConstQualified()) return nullptr;
  for (const Stmt* parent = parents.getParent(name); parent; parent = parents.getParent(parent)) {
    const auto* conversion = dyn_cast<CastExpr>(parent);
    if (isa<UnaryExprOrTypeTraitExpr>(parent) ||
        (conversion && (llvm::is_contained({CK_LValueToRValue, CK_ToVoid}, conversion->getCastKind()) ||
                        (isa<ImplicitCastExpr>(conversion) && conversion->getType().isConstQualified()))))
      return nullptr;
    if (!isa<ParenExpr, ImplicitCastExpr, MemberExpr, ArraySubscriptExpr, ConditionalOperator>(parent))
      return parent;
  }
  return nullptr;
}

bool mayChange(const ParentMap& parents, const Stmt* node, const VarDecl* variable) {
  return names(node, variable) && changerOf(parents, cast<DeclRefExpr>(node));
}

std::optional<double> fixedValueOf(const Subject& subject, const ValueDecl* declaration) {
  const auto* local = dyn_cast_or_null<VarDecl>(declaration);
  Expr::EvalResult value;
  if (!isAutomatic(local) || isa<ParmVarDecl>(local) || local->getDeclContext() != subject.function ||
      !local->getType()->isArithmeticType() || !local->hasInit() ||
      !local->getInit()->EvaluateAsRValue(value, subject.context()))
    return std::nullopt;
  const ParentMap parents(subject.function->getBody());
  if (anyNode(subject.function->getBody(), [&](const Stmt* node) {
        return mayChange(parents, node, local) && !subject.holds(node->getBeginLoc());
      }))
    return std::nullopt;
  if (value.Val.isInt()) return value.Val.getInt().roundToDouble(value.Val.getInt().isSigned());
  if (!value.Val.isFloat() || !realTypeOf(local->getType()) || !value.Val.getFloat().isFinite())
    return std::nullopt;
  return value.Val.getFloat().convertToDouble();
}

Liveness livenessAfter(const Subject& subject, const VarDecl* variable, bool isReadFirst) {
  if (variable->getDeclContext() != subject.function) return Liveness::Live;
  if (subject.form == RegionForm::Function) return Liveness::Dead;
  if (ReadSearch{subject, variable}.finds()) return Liveness::Live;

  const auto repeatsRegion = [&](const Stmt* statement) {
    if (isa<LabelStmt>(statement)) return true;
    return isLoop(statement) && statement != subject.code &&
           isWithin(subject.sources(), subject.code->getBeginLoc(), statement->getSourceRange()) &&
           llvm::none_of(statement->children(), [&](const Stmt* child) {
             return isa_and_nonnull<CompoundStmt>(child) &&
                    isWithin(subject.sources(), variable->getLocation(), child->getSourceRange());
           });
  };
  const auto capturesVariable = [&](const Stmt* statement) {
    return isa<LambdaExpr>(statement) && !subject.holds(statement->getBeginLoc()) &&
           mentions(statement, variable);
  };
  const Stmt* body = subject.function->getBody();
  if (isReadFirst && anyNode(body, repeatsRegion)) return Liveness::Live;
  const bool hasDestructor = variable->needsDestruction(subject.context()) != QualType::DK_none;
  return hasDestructor || addressEscapes(subject, variable) || anyNode(body, capturesVariable)
             ? Liveness::MaybeLive
             : Liveness::Dead;
}

} // namespace approxcc
