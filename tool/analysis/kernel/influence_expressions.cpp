#include "analysis/kernel/influence_walk.h"

namespace approxcc {
namespace {

/// Of a longer list, such as a table, the first elements stand for all.
constexpr std::size_t kMostElements = 16;

std::optional<double> numberIn(const Expr* expression, const ASTContext& context) {
  Expr::EvalResult result;
  if (!expression->getType()->isScalarType() || expression->isValueDependent() ||
      !expression->EvaluateAsRValue(result, context) || result.HasSideEffects)
    return std::nullopt;
  if (result.Val.isInt()) return result.Val.getInt().roundToDouble(result.Val.getInt().isSigned());
  if (!result.Val.isFloat() || !realTypeOf(expression->getType())) return std::nullopt;
  return result.Val.getFloat().convertToDouble();
}

/// A flag or a counter keeps apart the ways in which it was set. A real number blends them.
Influence blended(Influence value, QualType type) {
  if (realTypeOf(type) && value.ways().size() > 1) value.setWays({merged(value.ways())});
  return value;
}

} // namespace

Influence InfluenceWalk::evaluate(const Expr* expression) {
  ++steps;
  if (!state || !expression || expression->getType().isNull()) return {};
  if (const Expr* inner = wrappedBy(expression)) return evaluate(inner);
  if (const auto* cast = dyn_cast<CastExpr>(expression)) return convert(cast);
  if (const auto* named = dyn_cast<DeclRefExpr>(expression);
      named && !isa<EnumConstantDecl>(named->getDecl()))
    return name(named->getDecl());
  if (const auto* operation = dyn_cast<BinaryOperator>(expression)) return binary(operation);
  if (const auto* operation = dyn_cast<UnaryOperator>(expression)) return unary(operation);
  if (const auto* access = dyn_cast<MemberExpr>(expression)) return member(access);
  if (const auto* invocation = dyn_cast<CallExpr>(expression)) return call(invocation);
  if (const auto* made = dyn_cast<CXXConstructExpr>(expression)) return construct(made);
  if (const auto* choice = dyn_cast<ConditionalOperator>(expression)) return conditional(choice);
  if (const auto* values = dyn_cast<InitListExpr>(expression)) return list(values);
  if (const auto* lambda = dyn_cast<LambdaExpr>(expression)) return makeLambda(lambda);
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(expression)) {
    const Influence base = read(element->getBase());
    return advanced(base, read(element->getIdx()));
  }
  return evaluateOther(expression);
}

Influence InfluenceWalk::evaluateOther(const Expr* expression) {
  if (isa<CXXThisExpr>(expression)) return frames.back().self;
  if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr>(expression)) return Influence::constant(0);
  if (const auto* held = dyn_cast<MaterializeTemporaryExpr>(expression))
    return temporary(read(held->getSubExpr()));
  if (const auto* bound = dyn_cast<CXXBindTemporaryExpr>(expression)) return evaluate(bound->getSubExpr());
  if (const auto* argument = dyn_cast<SubstNonTypeTemplateParmExpr>(expression))
    return evaluate(argument->getReplacement());
  if (const auto* copy = dyn_cast<ArrayInitLoopExpr>(expression))
    return read(copy->getCommonExpr()->getSourceExpr());
  if (const auto* property = dyn_cast<PseudoObjectExpr>(expression)) {
    // threadIdx.x and its like.
    const auto* access = dyn_cast<MSPropertyRefExpr>(property->getSyntacticForm());
    return Influence::unknown(access ? hashOf(access->getPropertyDecl()) : hashOf(property));
  }
  if (const auto* values = dyn_cast<CXXStdInitializerListExpr>(expression)) {
    const RecordDecl* record = values->getType()->getAsRecordDecl();
    return {.parts = {{keyOf(*record->field_begin()),
                       addressOfPart(evaluate(values->getSubExpr()), keyOf(std::size_t{0}))}}};
  }
  if (const std::optional<double> number = numberIn(expression, context)) return Influence::constant(*number);
  std::vector<Influence> operands;
  for (const Stmt* child : childrenOf(expression))
    if (const auto* operand = dyn_cast<Expr>(child))
      operands.push_back(read(operand));
    else
      statement(child);
  Influence value = mixed(expression->getStmtClass(), std::move(operands));
  return expression->isGLValue() ? temporary(std::move(value)) : value;
}

Influence InfluenceWalk::read(const Expr* expression) {
  const Influence value = evaluate(expression);
  return expression && expression->isGLValue() && !value.function ? load(value, expression) : value;
}

Influence InfluenceWalk::readChosen(const Expr* expression, std::size_t firstGuard) {
  Influence value = read(expression);
  if (!value.isConstant() || !numberIn(expression, context)) return value;
  const Ways chosen = guardsFrom(firstGuard);
  value.setWays(chosen);
  // Leaving a flag as it was takes the same calls, but a counter that sets it does not clear it.
  if (expression->getType()->isBooleanType()) {
    std::vector<Way> needing(chosen.begin(), chosen.end());
    std::erase_if(needing, [](const Way& way) { return way.calls.empty(); });
    (*value.scale != 0 ? value.toFail : value.toHold) = Ways(std::move(needing));
  }
  return value;
}

Influence InfluenceWalk::initialValue(QualType type, const Expr* initialiser) {
  return type->isReferenceType() ? evaluate(initialiser) : read(initialiser);
}

Influence InfluenceWalk::name(const ValueDecl* declaration) {
  if (const auto known = addresses.find(declaration); known != addresses.end()) return known->second;
  if (const auto* binding = dyn_cast<BindingDecl>(declaration)) return evaluate(binding->getBinding());
  if (const auto* function = dyn_cast<FunctionDecl>(declaration))
    return {.identity = hashOf(function), .function = function};
  const auto* variable = dyn_cast<VarDecl>(declaration);
  if (variable && isCompileTimeConstant(variable)) return temporary(read(variable->getAnyInitializer()));
  return addressOf(outsideObject(hashOf(declaration->getCanonicalDecl())));
}

Influence InfluenceWalk::member(const MemberExpr* expression) {
  const ValueDecl* declaration = expression->getMemberDecl();
  const Influence base = evaluate(expression->getBase());
  if (!isa<FieldDecl>(declaration)) return name(declaration);
  if (!expression->isArrow() && expression->getBase()->isPRValue()) return partOf(base, keyOf(declaration));
  const Influence address = addressOfPart(base, keyOf(declaration));
  return declaration->getType()->isReferenceType() ? load(address, nullptr) : address;
}

Influence InfluenceWalk::convert(const CastExpr* expression) {
  const Expr* operand = expression->getSubExpr();
  switch (expression->getCastKind()) {
  case CK_LValueToRValue:
  case CK_LValueToRValueBitCast: return read(operand);
  case CK_ArrayToPointerDecay: return addressOfPart(evaluate(operand), keyOf(std::size_t{0}));
  default: return evaluate(operand);
  }
}

Influence InfluenceWalk::unary(const UnaryOperator* expression) {
  const Expr* operand = expression->getSubExpr();
  if (expression->isIncrementDecrementOp()) {
    Influence step = Influence::constant(1);
    // Else a pointer would reach only the first elements.
    step.makeVarying();
    const Influence address = evaluate(operand);
    const Influence before = load(address, operand);
    update(expression->isIncrementOp() ? BO_Add : BO_Sub, address, step, expression);
    return expression->isPrefix() ? address : before;
  }
  Influence value = evaluate(operand);
  switch (expression->getOpcode()) {
  case UO_Minus: return negated(value);
  case UO_Not: return mixed(UO_Not, {value});
  case UO_LNot: {
    Influence opposite = mixed(UO_LNot, {value});
    opposite.toHold = value.toFail;
    opposite.toFail = value.toHold;
    return opposite;
  }
  default: return value;
  }
}

Influence InfluenceWalk::binary(const BinaryOperator* expression) {
  const BinaryOperatorKind kind = expression->getOpcode();
  if (kind == BO_Comma) return evaluate(expression->getLHS()), evaluate(expression->getRHS());
  if (!expression->isAssignmentOp()) {
    Influence left = read(expression->getLHS());
    Influence result = operate(kind, std::move(left), read(expression->getRHS()), expression);
    return expression->isPtrMemOp() ? temporary(std::move(result)) : result;
  }
  Influence value = kind == BO_Assign ? readChosen(expression->getRHS(), 0) : read(expression->getRHS());
  Influence address = evaluate(expression->getLHS());
  if (kind != BO_Assign)
    update(BinaryOperator::getOpForCompoundAssignment(kind), address, value, expression);
  else if (value.isConstant() && numberIn(expression->getRHS(), context))
    store(address, value, expression);
  else
    assign(address, std::move(value), expression);
  return address;
}

Influence InfluenceWalk::operate(BinaryOperatorKind kind, Influence left, Influence right,
                                 const Expr* where) {
  const auto* written = dyn_cast<BinaryOperator>(where);
  const QualType operandType = written ? written->getLHS()->getType() : where->getType();
  if (kind == BO_Add || kind == BO_Sub) {
    if (kind == BO_Sub) right = negated(right);
    if (where->getType()->isPointerType())
      return operandType->isPointerType() ? advanced(left, right) : advanced(right, left);
    findDifferences(left, right, where, /*isAccumulating=*/where->isGLValue());
    return blended(sumOf(left, right), operandType);
  }
  if (kind == BO_Mul || kind == BO_Div)
    return blended(productOf(left, kind == BO_Mul ? right : reciprocalOf(right)), operandType);

  Influence result = blended(mixed(kind, {left, right}), operandType);
  const auto isFlag = [](const Expr* operand) {
    return operand->IgnoreParenImpCasts()->getType()->isBooleanType();
  };
  const bool joinsFlags = written && isFlag(written->getLHS()) && isFlag(written->getRHS());
  if (kind == BO_LAnd || (kind == BO_And && joinsFlags)) {
    result.toHold = both(left.toHold, right.toHold);
    result.toFail = either(left.toFail, right.toFail);
  } else if (kind == BO_LOr || (kind == BO_Or && joinsFlags)) {
    result.toHold = either(left.toHold, right.toHold);
    result.toFail = both(left.toFail, right.toFail);
  }
  // A truth is no amount.
  if (BinaryOperator::isComparisonOp(kind) || BinaryOperator::isLogicalOp(kind)) result.shares.clear();
  return result;
}

void InfluenceWalk::update(BinaryOperatorKind kind, const Influence& address, const Influence& operand,
                           const Expr* where) {
  Influence value = operate(kind, load(address, where), operand, where);
  // A count of the rounds in which something holds depends on that.
  if (!where->getType()->isBooleanType())
    for (const Guard& guard : guards)
      if (guard.isOneSided && !guard.taken.empty()) value.setWays(both(value.ways(), guard.taken));
  assign(address, std::move(value), where);
}

Influence InfluenceWalk::conditional(const ConditionalOperator* expression) {
  if (const std::optional<bool> truth = knownTruthOf(expression->getCond()))
    return evaluate(*truth ? expression->getTrueExpr() : expression->getFalseExpr());
  const Influence condition = read(expression->getCond());
  Influence result;
  const auto add = [&](const Expr* side) {
    const Influence value = side->isGLValue() ? evaluate(side) : readChosen(side, guards.size() - 1);
    result = join(std::move(result), side->isGLValue() && !value.function ? resolved(value) : value);
  };
  branch(condition, [&] { add(expression->getTrueExpr()); }, [&] { add(expression->getFalseExpr()); });
  return result;
}

Influence InfluenceWalk::list(const InitListExpr* expression) {
  const llvm::ArrayRef<Expr*> values = expression->inits();
  const CXXRecordDecl* record = expression->getType()->getAsCXXRecordDecl();
  const bool isArray = expression->getType()->isArrayType();
  if (values.empty()) return Influence::constant(0);
  if (expression->isGLValue() || expression->isTransparent() || (!record && !isArray))
    return evaluate(values.front());
  Influence whole;
  if (isArray) {
    for (const auto& [index, value] : llvm::enumerate(values)) {
      if (index >= kMostElements && !value->HasSideEffects(context)) continue;
      whole.parts[keyOf(index)] = read(value);
    }
    return whole;
  }
  const std::size_t bases = std::min<std::size_t>(record->getNumBases(), values.size());
  for (const Expr* base : values.take_front(bases)) whole.parts.merge(read(base).parts);
  std::vector<const FieldDecl*> named;
  llvm::copy_if(record->fields(), std::back_inserter(named), [&](const FieldDecl* field) {
    return record->isUnion() ? field == expression->getInitializedFieldInUnion()
                             : !field->isUnnamedBitField();
  });
  for (const auto& [field, value] : llvm::zip(named, values.drop_front(bases)))
    whole.parts[keyOf(field)] = initialValue(field->getType(), value);
  return whole;
}

Influence InfluenceWalk::temporary(Influence value) {
  if (state) state->store({nextObject}, std::move(value));
  return addressOf(nextObject++);
}

Influence InfluenceWalk::load(const Influence& address, const Expr* where) {
  if (!state) return {};
  const bool isNumber = where && !where->getType()->isPointerType();
  Influence value;
  for (const ObjectPart& place : resolved(address).targets) {
    const Influence held = state->load(place);
    for (const OpenCall& open : openCalls)
      if (isNumber && isOlder(place.object, open.firstObject) && !open.written.contains(place))
        inputs[open.call].try_emplace(where, held);
    value = join(std::move(value), held);
  }
  Ways ways = address.ways();
  if (where && where->getType().isVolatileQualified()) ways = both(ways, changingIn(kFirstOutsideObject));
  if (!ways.empty())
    value.forEachPart([&](Influence& part, Hash /*path*/) {
      part.toHold = both(part.toHold, ways);
      part.toFail = both(part.toFail, ways);
    });
  return value;
}

void InfluenceWalk::store(const Influence& address, const Influence& value, const Expr* where) {
  if (!state) return;
  const std::set<ObjectPart> places = resolved(address).targets;
  for (const ObjectPart& place : places) {
    state->store(place, places.size() == 1 ? value : join(state->load(place), value));
    for (OpenCall& open : openCalls)
      if (isOlder(place.object, open.firstObject)) open.written[place] = where;
  }
}

Ways InfluenceWalk::changingIn(Hash object) const {
  Way way;
  for (const Block& block : blocks)
    if (block.loop != 0 && isOlder(object, block.firstObject)) way.loops = way.loops.with({block.loop});
  return way.loops.empty() ? Ways() : Ways{way};
}

void InfluenceWalk::assign(const Influence& address, Influence value, const Expr* where) {
  if (!state) return;
  const ObjectPart place = *resolved(address).targets.begin();
  const Ways changing = changingIn(place.object);
  // A flag changes only with what it is computed from.
  if (!changing.empty() && !where->getType()->isBooleanType()) {
    if (value.isConstant()) value.hasBothSigns |= join(state->load(place), value).hasBothSigns;
    value.forEachPart([&](Influence& part, Hash /*path*/) {
      part.makeVarying();
      part.toHold = both(part.toHold, changing);
      part.toFail = both(part.toFail, changing);
    });
  }
  store(address, value, where);
}

} // namespace approxcc
