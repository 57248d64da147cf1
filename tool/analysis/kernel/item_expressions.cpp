#include "analysis/kernel/item_walk.h"

#include <cmath>

namespace approxcc {
namespace {

/// Calls are followed at each place where they are made, which some code could make take for ever.
constexpr std::size_t kMostSteps = 300'000;

Known numberOf(const std::optional<Polynomial>& number) {
  return number && number->isSmall() ? Known{.number = number, .isFixed = true} : Known();
}

Known constantOf(const ASTContext& context, const Expr* expression) {
  Expr::EvalResult result;
  if (!expression->getType()->isIntegralOrEnumerationType() || !expression->EvaluateAsInt(result, context))
    return {.place = {.space = Space::Constant}};
  return numberOf(result.Val.getInt().roundToDouble(result.Val.getInt().isSigned()));
}

bool isBuiltinIndex(const ValueDecl* declaration) {
  const CXXRecordDecl* record = declaration->getType()->getAsCXXRecordDecl();
  return record && record->getIdentifier() && record->getName().starts_with("__cuda_builtin_") &&
         isLibrary(declaration);
}

std::optional<Polynomial> arithmetic(BinaryOperatorKind operation, const Polynomial& left,
                                     const Polynomial& right) {
  const double constant = right.constant().value_or(-1);
  const double power = constant >= 0 && constant < 32 ? std::exp2(constant) : 0;
  const auto quotient = [&](double divisor) -> std::optional<Polynomial> {
    if (divisor <= 0 || !left.isUniform()) return std::nullopt;
    if (left.constant()) return std::trunc(*left.constant() / divisor);
    return Polynomial::symbol(text("static_cast<long long>(({0}) / {1:F0})", left.code(), divisor));
  };
  switch (operation) {
  case BO_Add: return left + right;
  case BO_Sub: return left - right;
  case BO_Mul: return left * right;
  case BO_Div:
    if (right.constant() || !left.isUniform() || !right.isUniform()) return quotient(constant);
    return Polynomial::symbol(
        text("static_cast<long long>({1} == 0 ? 0 : ({0}) / ({1}))", left.code(), right.code()));
  case BO_Shr: return quotient(power);
  case BO_Shl: return power > 0 ? std::optional(left * power) : std::nullopt;
  default: return std::nullopt;
  }
}

} // namespace

Known ItemWalk::evaluate(const Expr* expression) {
  if (++steps > kMostSteps) refuse(frames.front().calledAt, "there is too much code to follow");
  check(expression->getExprLoc(), effectOf(expression, frames.back().function));
  if (isa<IntegerLiteral, CXXBoolLiteralExpr, ConstantExpr, UnaryExprOrTypeTraitExpr, CXXNoexceptExpr,
          SubstNonTypeTemplateParmExpr, StringLiteral, PredefinedExpr>(expression))
    return constantOf(context, expression);
  if (const Expr* inner = wrappedBy(expression)) return evaluate(inner);
  if (const auto* named = dyn_cast<DeclRefExpr>(expression)) return name(named);
  if (const auto* part = dyn_cast<MemberExpr>(expression)) return member(part);
  if (const auto* conversion = dyn_cast<CastExpr>(expression)) return cast(conversion);
  if (const auto* operation = dyn_cast<UnaryOperator>(expression)) return unary(operation);
  if (const auto* operation = dyn_cast<BinaryOperator>(expression)) return binary(operation);
  if (const auto* called = dyn_cast<CallExpr>(expression)) return call(called);
  if (const auto* made = dyn_cast<CXXConstructExpr>(expression)) return construct(made);
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(expression)) {
    const std::vector<Known> parts = inAnyOrder({element->getBase(), element->getIdx()});
    return {.place = moved(parts[0].place, parts[1].number, element->getType())};
  }
  if (const auto* choice = dyn_cast<ConditionalOperator>(expression)) {
    branch(evaluate(choice->getCond()), [&] {
      evaluate(choice->getTrueExpr());
      evaluate(choice->getFalseExpr());
    });
    return {};
  }
  if (const auto* temporary = dyn_cast<MaterializeTemporaryExpr>(expression)) {
    evaluate(temporary->getSubExpr());
    return {
        .place = {.space = Space::Own, .variable = dyn_cast_or_null<VarDecl>(temporary->getExtendingDecl())}};
  }
  if (isa<CXXThisExpr>(expression))
    return {.place = objects.lookup(Subject{.function = frames.back().function}.namedFunction())};
  return rareExpression(expression);
}

/// The compiler chooses the order, so what a later operand does may come before an earlier one's region.
std::vector<Known> ItemWalk::inAnyOrder(llvm::ArrayRef<const Expr*> operands) {
  const std::size_t firstRegion = trace.regions.size();
  std::vector<Known> values;
  for (const Expr* operand : operands) {
    const std::size_t earlierRegions = trace.regions.size();
    const std::size_t firstAccess = trace.accesses.size();
    values.push_back(evaluate(operand));
    for (std::size_t region = firstRegion; region < earlierRegions; ++region)
      llvm::append_range(trace.regions[region].accessesBefore, llvm::seq(firstAccess, trace.accesses.size()));
  }
  return values;
}

Known ItemWalk::rareExpression(const Expr* expression) {
  if (const auto* opaque = dyn_cast<OpaqueValueExpr>(expression); opaque && opaque->getSourceExpr())
    return evaluate(opaque->getSourceExpr());
  if (const auto* list = dyn_cast<InitListExpr>(expression)) {
    if (list->isTransparent() || (list->getNumInits() == 1 && list->getType()->isScalarType()))
      return evaluate(list->getInit(0));
    if (list->hasArrayFiller()) evaluate(list->getArrayFiller());
  }
  if (const auto* lambda = dyn_cast<LambdaExpr>(expression)) {
    trace.lambdas.push_back(lambda);
    for (const auto& [capture, value] : llvm::zip(lambda->captures(), lambda->capture_inits())) {
      if (lambda->isInitCapture(&capture))
        declare(clang::cast<VarDecl>(capture.getCapturedVar()));
      else if (value)
        evaluate(value);
    }
    return {};
  }
  // Clang's threadIdx.x is a property.
  if (const auto* pseudo = dyn_cast<PseudoObjectExpr>(expression)) {
    const auto* property = dyn_cast<MSPropertyRefExpr>(pseudo->getSyntacticForm()->IgnoreParens());
    const auto* base = property ? dyn_cast<OpaqueValueExpr>(property->getBaseExpr()) : nullptr;
    const auto* variable =
        base ? dyn_cast<DeclRefExpr>(base->getSourceExpr()->IgnoreParenImpCasts()) : nullptr;
    if (variable && isBuiltinIndex(variable->getDecl()))
      return builtinIndex(variable, property->getPropertyDecl()->getName().front() - 'x');
  }

  if (isa<PseudoObjectExpr, CXXThrowExpr, CXXInheritedCtorInitExpr, AtomicExpr, BinaryConditionalOperator,
          RecoveryExpr, StmtExpr>(expression))
    refuse(expression->getExprLoc(), "this expression cannot be followed");
  for (const Stmt* child : expression->children())
    if (const auto* operand = dyn_cast_or_null<Expr>(child)) evaluate(operand);
  return {.place = {.space = isa<CompoundLiteralExpr>(expression) ? Space::Own : Space::Unknown}};
}

Known ItemWalk::builtinIndex(const DeclRefExpr* variable, std::optional<unsigned> axis) {
  trace.indexUses.push_back({frames.back().function, variable, inUsersCode(variable->getLocation())});
  const llvm::StringRef which = variable->getDecl()->getName();
  // A spread loop leaves the size of a block, and each round's threadIdx, as they were.
  if (which == "blockIdx" || which == "gridDim")
    useAxes(axis ? 1U << *axis : (1U << kAxes) - 1, variable->getLocation());
  if (!axis) return {.place = {.space = Space::Own}};
  if (which == "threadIdx") return numberOf(Polynomial::symbol(threadSymbol(*axis)));
  if (which == "blockIdx") return numberOf(Polynomial::symbol(blockSymbol(*axis)));
  return numberOf(Polynomial::symbol(which == "gridDim" ? gridSymbol(*axis) : blockSizeSymbol(*axis)));
}

Known ItemWalk::name(const DeclRefExpr* expression) {
  if (isBuiltinIndex(expression->getDecl())) return builtinIndex(expression, std::nullopt);
  if (const auto* binding = dyn_cast<BindingDecl>(expression->getDecl()))
    return evaluate(binding->getBinding());
  const auto* variable = dyn_cast<VarDecl>(expression->getDecl());
  if (!variable) return constantOf(context, expression);

  if (variables.contains(variable)) variables[variable].isMentioned = true;
  const Variable known = variables.lookup(variable);
  useAxes(known.axes, expression->getLocation());
  if (variable->getType()->isReferenceType()) return {.place = known.value.place};
  if (variable->hasLocalStorage())
    return {.place = {.space = Space::Own,
                      .variable = variable,
                      .isWholeVariable = true,
                      .code = known.value.argument}};
  const bool isConstant =
      variable->hasAttr<CUDAConstantAttr>() || variable->getType().isConstantStorage(context, true, true);
  return {.place = {.space = isConstant ? Space::Constant : Space::Global,
                    .variable = variable->getCanonicalDecl()}};
}

Known ItemWalk::member(const MemberExpr* expression) {
  const Address object = evaluate(expression->getBase()).place;
  const auto* field = dyn_cast<FieldDecl>(expression->getMemberDecl());
  if (!field) return isa<VarDecl>(expression->getMemberDecl()) ? Known() : constantOf(context, expression);
  if (field->getType()->isReferenceType()) return {};
  const double offset = static_cast<double>(context.getFieldOffset(field)) / context.getCharWidth();
  Address place =
      moved(object, field->isBitField() ? std::nullopt : std::optional<Polynomial>(offset), context.CharTy);
  if (object.space == Space::Own && !object.code.empty() && field->getAccess() == AS_public &&
      field->getIdentifier())
    place.code = object.code + "." + field->getNameAsString();
  return {.place = place};
}

Known ItemWalk::read(const Expr* lvalue) {
  lvalue = lvalue->IgnoreParens();
  if (const auto* qualified = dyn_cast<ImplicitCastExpr>(lvalue);
      qualified && qualified->getCastKind() == CK_NoOp)
    return read(qualified->getSubExpr());
  if (const auto* choice = dyn_cast<ConditionalOperator>(lvalue)) {
    branch(evaluate(choice->getCond()), [&] {
      read(choice->getTrueExpr());
      read(choice->getFalseExpr());
    });
    return {};
  }
  const VarDecl* variable = isa<DeclRefExpr>(lvalue) ? variableNamedBy(lvalue) : nullptr;
  if (variable && variable->isUsableInConstantExpressions(context)) return constantOf(context, lvalue);
  return load(evaluate(lvalue).place, lvalue->getType(), lvalue->getExprLoc());
}

Known ItemWalk::cast(const CastExpr* expression) {
  const CastKind kind = expression->getCastKind();
  if (kind == CK_LValueToRValue) return read(expression->getSubExpr());
  if (kind == CK_LValueToRValueBitCast) {
    read(expression->getSubExpr());
    return {};
  }
  Known operand = evaluate(expression->getSubExpr());
  switch (kind) {
  case CK_NoOp:
  case CK_ConstructorConversion:
  case CK_UserDefinedConversion: return operand;
  case CK_ArrayToPointerDecay:
  case CK_BitCast:
  case CK_LValueBitCast: return {.place = partOf(operand.place)};
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived: return {.place = moved(operand.place, std::nullopt, {})};
  case CK_IntegralCast:
    if (context.getIntWidth(expression->getType()) >= context.getIntWidth(context.IntTy)) return operand;
    [[fallthrough]];
  default: return {.isFixed = operand.isFixed};
  }
}

Known ItemWalk::unary(const UnaryOperator* expression) {
  const Expr* inner = expression->getSubExpr();
  Known operand = evaluate(inner);
  if (expression->isIncrementDecrementOp()) {
    const Known old = load(operand.place, inner->getType(), expression->getExprLoc());
    store(operand.place, inner->getType(), expression->getExprLoc(), /*isStep=*/true);
    return expression->isPrefix() ? operand : Known{.place = moved(old.place, std::nullopt, {})};
  }
  switch (expression->getOpcode()) {
  case UO_AddrOf:
  case UO_Deref: return {.place = operand.place};
  case UO_Plus:
  case UO_Extension: return operand;
  case UO_Minus: return operand.number ? numberOf(*operand.number * -1) : Known();
  default: return {.isFixed = operand.isFixed};
  }
}

Known ItemWalk::binary(const BinaryOperator* expression) {
  const BinaryOperatorKind operation = expression->getOpcode();
  const Expr* leftSide = expression->getLHS();
  if (expression->isAssignmentOp()) {
    Known target = inAnyOrder({expression->getRHS(), leftSide}).back();
    if (operation != BO_Assign) load(target.place, leftSide->getType(), leftSide->getExprLoc());
    store(target.place, leftSide->getType(), leftSide->getExprLoc(), /*isStep=*/operation != BO_Assign);
    return target;
  }
  if (!expression->isLogicalOp() && operation != BO_Comma) {
    const std::vector<Known> sides = inAnyOrder({leftSide, expression->getRHS()});
    return combine(operation, sides[0], sides[1], expression);
  }
  const Known left = evaluate(leftSide);
  Known right;
  branch(expression->isLogicalOp() ? left : Known{.isFixed = true},
         [&] { right = evaluate(expression->getRHS()); });
  return operation == BO_Comma ? right : combine(operation, left, right, expression);
}

Known ItemWalk::combine(BinaryOperatorKind operation, const Known& left, const Known& right,
                        const BinaryOperator* expression) const {
  if (const QualType type = expression->getType();
      type->isPointerType() && BinaryOperator::isAdditiveOp(operation)) {
    const bool isPointerFirst = expression->getLHS()->getType()->isPointerType();
    std::optional<Polynomial> count = isPointerFirst ? right.number : left.number;
    if (count && operation == BO_Sub) count = *count * -1;
    return {.place = moved(isPointerFirst ? left.place : right.place, count, type->getPointeeType())};
  }
  Known result =
      left.number && right.number ? numberOf(arithmetic(operation, *left.number, *right.number)) : Known();
  result.isFixed = left.isFixed && right.isFixed && !expression->isPtrMemOp();
  return result;
}

} // namespace approxcc
