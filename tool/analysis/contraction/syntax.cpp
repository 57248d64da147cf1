#include "analysis/contraction/syntax.h"

#include <clang/AST/Attr.h>
#include <clang/AST/StmtCXX.h>

namespace approxcc::contraction {

using namespace clang;

namespace {

bool mayLeave(const Stmt* statement, bool isInLoop, bool isInSwitch) {
  if (isa<ReturnStmt, GotoStmt>(statement)) return true;
  if (isa<BreakStmt>(statement)) return !isInLoop && !isInSwitch;
  if (isa<ContinueStmt>(statement)) return !isInLoop;
  return llvm::any_of(childrenOf(statement), [&](const Stmt* child) {
    return mayLeave(child, isInLoop || isLoop(statement), isInSwitch || isa<SwitchStmt>(statement));
  });
}

} // namespace

std::vector<const Stmt*> childrenOf(const Stmt* parent) {
  std::vector<const Stmt*> children;
  if (!isa<PseudoObjectExpr, LambdaExpr>(parent))
    llvm::copy_if(parent->children(), std::back_inserter(children), [](const Stmt* child) { return child; });
  return children;
}

void forEachNode(const Stmt* root, llvm::function_ref<void(const Stmt*)> visit) {
  visit(root);
  for (const Stmt* child : childrenOf(root)) forEachNode(child, visit);
}

bool anyNode(const Stmt* root, llvm::function_ref<bool(const Stmt*)> holds) {
  return root && (holds(root) ||
                  llvm::any_of(childrenOf(root), [&](const Stmt* child) { return anyNode(child, holds); }));
}

bool contains(const Stmt* root, const Stmt* node) {
  return anyNode(root, [&](const Stmt* other) { return other == node; });
}

bool declares(const Stmt* root, const VarDecl* variable) {
  return anyNode(root, [&](const Stmt* node) {
    const auto* declaration = dyn_cast<DeclStmt>(node);
    return declaration && llvm::is_contained(declaration->decls(), variable);
  });
}

bool isLoop(const Stmt* statement) { return isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(statement); }

const Stmt* bare(const Stmt* statement) {
  if (const auto* attributed = dyn_cast<AttributedStmt>(statement)) return bare(attributed->getSubStmt());
  const auto* expression = dyn_cast<Expr>(statement);
  return expression ? expression->IgnoreImplicit()->IgnoreParens() : statement;
}

const Expr* targetOf(const Stmt* node) {
  if (const auto* binary = dyn_cast<BinaryOperator>(node); binary && binary->isAssignmentOp())
    return binary->getLHS()->IgnoreParens();
  if (const auto* unary = dyn_cast<UnaryOperator>(node); unary && unary->isIncrementDecrementOp())
    return unary->getSubExpr()->IgnoreParens();
  const auto* call = dyn_cast<CXXOperatorCallExpr>(node);
  return call && call->isAssignmentOp() ? call->getArg(0)->IgnoreParenImpCasts() : nullptr;
}

const Expr* plainlyAssigned(const Stmt* node) {
  if (const auto* binary = dyn_cast<BinaryOperator>(node); binary && binary->getOpcode() == BO_Assign)
    return binary->getRHS();
  const auto* call = dyn_cast<CXXOperatorCallExpr>(node);
  return call && call->getOperator() == OO_Equal ? call->getArg(1) : nullptr;
}

const VarDecl* variableNamedBy(const Expr* expression) {
  const auto* name = dyn_cast<DeclRefExpr>(expression->IgnoreParenImpCasts());
  return name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
}

const VarDecl* ownerOf(const Expr* lvalue) {
  lvalue = lvalue->IgnoreParenImpCasts();
  if (const auto* member = dyn_cast<MemberExpr>(lvalue))
    return member->isArrow() || member->getMemberDecl()->getType()->isReferenceType()
               ? nullptr
               : ownerOf(member->getBase());
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(lvalue)) {
    const Expr* base = element->getBase()->IgnoreParenImpCasts();
    return base->getType()->isArrayType() ? ownerOf(base) : nullptr;
  }
  const VarDecl* variable = variableNamedBy(lvalue);
  return variable && !variable->getType()->isReferenceType() ? variable : nullptr;
}

bool isShared(const VarDecl* variable) { return variable && variable->hasAttr<CUDASharedAttr>(); }

Writes writesOf(const Stmt* statement) {
  Writes writes;
  forEachNode(statement, [&](const Stmt* node) {
    const Expr* target = targetOf(node);
    const auto* unary = dyn_cast<UnaryOperator>(node);
    const bool takesAddress = unary && unary->getOpcode() == UO_AddrOf;
    if (!target && !takesAddress) return;
    const VarDecl* owner = ownerOf(target ? target : unary->getSubExpr());
    if (owner && owner->hasLocalStorage()) {
      if (!declares(statement, owner)) writes.variables.push_back(owner);
    } else if (target && !isShared(owner)) {
      writes.stores.push_back(cast<Expr>(node));
    }
  });
  return writes;
}

bool mayLeave(const Stmt* statement) { return mayLeave(statement, false, false); }

} // namespace approxcc::contraction
