#include "analysis/routine/lowering.h"

namespace approxcc::routine {
namespace {

/// Whether it only computes an address from its parts.
bool isAddressing(const Expr* expression) {
  if (const auto* unary = dyn_cast<UnaryOperator>(expression)) return !unary->isIncrementDecrementOp();
  if (const auto* binary = dyn_cast<BinaryOperator>(expression)) return binary->isAdditiveOp();
  return isa<DeclRefExpr, MemberExpr, ArraySubscriptExpr, CXXThisExpr, CastExpr>(expression);
}

} // namespace

Address Lowering::locate(const Expr* expression) {
  if (const Expr* inner = valueSource(expression)) return locate(inner);
  if (const OuterVisits::Visits* visits = executor.visits.find(frame().path, expression);
      visits && isAddressing(expression)) {
    for (const Stmt* part : childrenOf(expression)) discard(cast<Expr>(part));
    return {.outer = visits};
  }
  const QualType type = expression->getType();
  const auto* temporary = dyn_cast<MaterializeTemporaryExpr>(expression);
  if (temporary || (expression->isPRValue() && (type->isRecordType() || type->isArrayType()))) {
    Address object = storage.allocate("value", type);
    initialise(object, type, temporary ? temporary->getSubExpr() : expression);
    return object;
  }
  if (const auto* conversion = dyn_cast<CastExpr>(expression)) return locateCast(conversion);
  if (const auto* name = dyn_cast<DeclRefExpr>(expression)) return locateName(name->getDecl());
  if (const auto* binary = dyn_cast<BinaryOperator>(expression)) return locateBinary(binary);
  if (const auto* invocation = dyn_cast<CallExpr>(expression)) return call(invocation);
  if (const auto* unary = dyn_cast<UnaryOperator>(expression)) {
    if (!unary->isIncrementDecrementOp()) return locate(unary->getSubExpr());
    if (unary->isPrefix()) return step(unary);
    Address before = kept(storage.targetOf(locate(unary->getSubExpr())));
    step(unary);
    return before;
  }
  if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(expression)) {
    const Address base = locate(subscript->getBase());
    return base.plus(value(subscript->getIdx()), layout.sizeOf(type));
  }
  if (const auto* member = dyn_cast<MemberExpr>(expression)) {
    const ValueDecl* field = member->getMemberDecl();
    if (!isa<FieldDecl>(field)) return locateName(field);
    if (cast<FieldDecl>(field)->isBitField()) fail("it uses a bit-field");
    const Address address = locate(member->getBase()).plus(layout.offsetOf(field));
    return field->getType()->isReferenceType() ? storage.targetOf(address) : address;
  }
  if (isa<CXXThisExpr>(expression)) return frame().self;
  if (isa<CXXNullPtrLiteralExpr, GNUNullExpr>(expression)) return {};
  fail("it has a kind of address that is not copied ({0})", expression->getStmtClassName());
}

Address Lowering::locateName(const ValueDecl* declaration) {
  if (const auto local = frame().variables.find(declaration); local != frame().variables.end())
    return local->second;
  const auto* variable = dyn_cast<VarDecl>(declaration);
  return variable && isCompileTimeConstant(variable) ? storage.constantAt(variable) : Address();
}

Address Lowering::locateCast(const CastExpr* expression) {
  const Expr* operand = expression->getSubExpr();
  const CastKind kind = expression->getCastKind();
  switch (kind) {
  case CK_LValueToRValue: return storage.targetOf(locate(operand));
  case CK_NullToPointer:
  case CK_FunctionToPointerDecay: return {};
  case CK_NoOp:
  case CK_UserDefinedConversion:
  case CK_AddressSpaceConversion:
  case CK_ArrayToPointerDecay: return locate(operand);
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived: return locate(operand).plus(layout.offsetOfCast(expression));
  default: fail("it reads an object as one of another type");
  }
}

Address Lowering::locateBinary(const BinaryOperator* expression) {
  const Expr* left = expression->getLHS();
  const Expr* right = expression->getRHS();
  const QualType type = left->getType();
  if (expression->isCommaOp()) return discard(left), locate(right);
  const auto moved = [&](const Address& start, const Expr* distance, QualType pointer) {
    const bool goesBack = expression->getOpcode() == BO_Sub || expression->getOpcode() == BO_SubAssign;
    return start.plus(value(distance), (goesBack ? -1 : 1) * layout.sizeOf(pointer->getPointeeType()));
  };
  if (!expression->isAssignmentOp())
    return type->isPointerType() ? moved(locate(left), right, type)
                                 : moved(locate(right), left, right->getType());

  const auto* compound = dyn_cast<CompoundAssignOperator>(expression);
  if (type->isPointerType()) {
    Address pointer = locate(left);
    movePointer(pointer, compound ? moved(storage.targetOf(pointer), right, type) : locate(right));
    return pointer;
  }
  Node given = value(right);
  Address target = locate(left);
  if (compound)
    given = operation(
        BinaryOperator::getOpcodeStr(BinaryOperator::getOpForCompoundAssignment(compound->getOpcode())).str(),
        typeOf(compound->getComputationResultType()),
        {converted(storage.at(target, type), typeOf(compound->getComputationLHSType())), std::move(given)});
  store(target, type, std::move(given));
  return target;
}

Address Lowering::step(const UnaryOperator* expression) {
  const QualType type = expression->getSubExpr()->getType();
  Address target = locate(expression->getSubExpr());
  if (type->isPointerType()) {
    movePointer(target, storage.targetOf(target).plus((expression->isIncrementOp() ? 1 : -1) *
                                                      layout.sizeOf(type->getPointeeType())));
    return target;
  }
  const Type wide = std::max(typeOf(type), Type::Int);
  store(target, type,
        operation(expression->isIncrementOp() ? "+" : "-", wide,
                  {converted(storage.at(target, type), wide), constant(1, wide)}));
  return target;
}

Address Lowering::kept(Address address) {
  for (Node& index : llvm::make_first_range(address.indices)) index = kept(index, "index");
  return address;
}

void Lowering::movePointer(const Address& pointer, const Address& target) {
  const Address cursor = storage.targetOf(pointer);
  if (!cursors.contains(pointer.object) || cursor.object != target.object)
    return storage.bind(pointer, kept(target));
  emit(assignment(cursor.indices[0].first, target.position(cursor.indices[0].second)));
}

} // namespace approxcc::routine
