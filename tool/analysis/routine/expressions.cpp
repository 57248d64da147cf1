#include "analysis/routine/lowering.h"

namespace approxcc::routine {

Node Lowering::value(const Expr* expression) {
  if (const Expr* inner = valueSource(expression)) return value(inner);
  if (expression->isGLValue()) return load(expression);
  const Type type = typeOf(expression->getType());
  if (Expr::EvalResult known; !expression->isValueDependent() &&
                              expression->EvaluateAsRValue(known, context) && !known.HasSideEffects) {
    if (known.Val.isInt()) return constant(known.Val.getInt().extOrTrunc(64).getSExtValue(), type);
    if (known.Val.isFloat()) return realConstant(known.Val.getFloat().convertToDouble(), type);
  }
  if (const auto* conversion = dyn_cast<CastExpr>(expression)) return valueOfCast(conversion);
  if (const auto* unary = dyn_cast<UnaryOperator>(expression)) return valueOfUnary(unary);
  if (const auto* binary = dyn_cast<BinaryOperator>(expression)) return valueOfBinary(binary);
  if (const auto* invocation = dyn_cast<CallExpr>(expression)) return valueOfCall(invocation);
  if (const auto* choice = dyn_cast<ConditionalOperator>(expression))
    return choose(
        value(choice->getCond()), type, [&] { return value(choice->getTrueExpr()); },
        [&] { return value(choice->getFalseExpr()); });
  fail("it has a kind of expression that is not copied ({0})", expression->getStmtClassName());
}

Node Lowering::valueOfCast(const CastExpr* expression) {
  const Expr* operand = expression->getSubExpr();
  const Type type = typeOf(expression->getType());
  switch (expression->getCastKind()) {
  case CK_LValueToRValue: return load(operand);
  case CK_PointerToBoolean:
    return locate(operand).object >= 0 ? constant(1, type) : Node{Kind::Unknown, type};
  case CK_NoOp:
  case CK_UserDefinedConversion:
  case CK_IntegralCast:
  case CK_IntegralToBoolean:
  case CK_IntegralToFloating:
  case CK_FloatingCast:
  case CK_FloatingToBoolean:
  case CK_FloatingToIntegral: return converted(value(operand), type);
  default: fail("it reads the bits of a number");
  }
}

Node Lowering::valueOfUnary(const UnaryOperator* expression) {
  const Expr* operand = expression->getSubExpr();
  if (expression->isPostfix()) {
    const Node before = kept(load(operand), "before");
    step(expression);
    return before;
  }
  if (expression->getOpcode() == UO_Plus || expression->getOpcode() == UO_Extension) return value(operand);
  return operation(UnaryOperator::getOpcodeStr(expression->getOpcode()).str(), typeOf(expression->getType()),
                   {value(operand)});
}

Node Lowering::valueOfBinary(const BinaryOperator* expression) {
  const Expr* left = expression->getLHS();
  const Expr* right = expression->getRHS();
  const std::string name = expression->getOpcodeStr().str();
  const Type type = typeOf(expression->getType());
  if (expression->isCommaOp()) return discard(left), value(right);
  if (Layout::isAddress(left->getType())) {
    const Address first = locate(left), second = locate(right);
    if (first.object < 0 || first.object != second.object) return {Kind::Unknown, type};
    const std::int64_t unit = layout.sizeOf(left->getType()->getPointeeType());
    return converted(operation(name, expression->isAdditiveOp() ? Type::Int : type,
                               {first.position(unit), second.position(unit)}),
                     type);
  }
  Node first = value(left);
  if (!expression->isLogicalOp()) return operation(name, type, {std::move(first), value(right)});

  const bool isAnd = expression->getOpcode() == BO_LAnd;
  const auto second = [&] { return value(right); };
  const auto decided = [&] { return constant(isAnd ? 0 : 1, Type::Bool); };
  const Node choice = isAnd ? choose(std::move(first), type, second, decided)
                            : choose(std::move(first), type, decided, second);
  return choice.kind == Kind::Choice && choice.children[isAnd ? 2 : 1] == decided()
             ? operation(name, type, {choice.children[0], choice.children[isAnd ? 1 : 2]})
             : choice;
}

Node Lowering::load(const Expr* lvalue) {
  if (const auto* choice = dyn_cast<ConditionalOperator>(lvalue->IgnoreParenNoopCasts(context)))
    return choose(
        value(choice->getCond()), typeOf(lvalue->getType()), [&] { return load(choice->getTrueExpr()); },
        [&] { return load(choice->getFalseExpr()); });
  const Node stored = storage.at(locate(lvalue), lvalue->getType());
  return stored.kind == Kind::Variable && literals.contains(stored.name) ? literals.at(stored.name) : stored;
}

Node Lowering::choose(Node condition, Type type, llvm::function_ref<Node()> whenTrue,
                      llvm::function_ref<Node()> whenFalse) {
  if (condition.kind == Kind::Literal) return condition.whole != 0 ? whenTrue() : whenFalse();
  Node first, second;
  Node before = captured([&] { first = whenTrue(); });
  Node otherwise = captured([&] { second = whenFalse(); });
  if (before.children.empty() && otherwise.children.empty())
    return {.kind = Kind::Choice,
            .type = type,
            .children = {std::move(condition), std::move(first), std::move(second)}};
  Node chosen = storage.temporary("chosen", type);
  before.children.push_back(assignment(chosen, std::move(first)));
  otherwise.children.push_back(assignment(chosen, std::move(second)));
  emit({.kind = Kind::If, .children = {std::move(condition), std::move(before), std::move(otherwise)}});
  return chosen;
}

Node Lowering::kept(Node value, const std::string& name) {
  if (value.kind == Kind::Literal) return value;
  Node copy = storage.temporary(name, value.type);
  emit(assignment(copy, std::move(value)));
  return copy;
}

void Lowering::discard(const Expr* expression) {
  if (const Expr* inner = valueSource(expression)) return discard(inner);
  if (!expression->HasSideEffects(context)) return;
  const auto* unary = dyn_cast<UnaryOperator>(expression);
  const auto* binary = dyn_cast<BinaryOperator>(expression);
  if (unary && unary->isIncrementDecrementOp()) {
    step(unary);
  } else if (binary && binary->isCommaOp()) {
    discard(binary->getLHS());
    discard(binary->getRHS());
  } else if (const auto* conversion = dyn_cast<CastExpr>(expression)) {
    discard(conversion->getSubExpr());
  } else if (const auto* choice = dyn_cast<ConditionalOperator>(expression)) {
    choose(
        value(choice->getCond()), Type::Int, [&] { return discard(choice->getTrueExpr()), constant(0); },
        [&] { return discard(choice->getFalseExpr()), constant(0); });
  } else if (expression->getType()->isVoidType() && isa<CallExpr>(expression)) {
    valueOfCall(cast<CallExpr>(expression));
  } else if (expression->isPRValue() && expression->getType()->isArithmeticType()) {
    value(expression);
  } else {
    locate(expression);
  }
}

} // namespace approxcc::routine
