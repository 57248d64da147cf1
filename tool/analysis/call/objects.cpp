#include "analysis/call/executor.h"

namespace approxcc {

void Executor::initialise(const Scalar& target, QualType type, const Expr* initialiser) {
  if (!type->isRecordType() && !type->isArrayType()) return memory.store(target, type, evaluate(initialiser));
  if (const Expr* source = objectSource(initialiser)) return initialise(target, type, source);
  if (!attempt(initialiser, [&] { initialiseObject(target, type, initialiser); }))
    trace.attempt([&] { memory.copy(target, standIn(initialiser), type); });
}

void Executor::initialiseObject(const Scalar& target, QualType type, const Expr* initialiser) {
  trace.here = initialiser->getExprLoc();

  if (const auto* temporary = dyn_cast<CXXBindTemporaryExpr>(initialiser)) {
    checkDestructor(type);
    initialise(target, type, temporary->getSubExpr());
  } else if (const auto* construction = dyn_cast<CXXConstructExpr>(initialiser)) {
    construct(target, type, construction);
  } else if (const auto* list = dyn_cast<InitListExpr>(initialiser)) {
    std::vector<const Expr*> elements(list->inits().begin(), list->inits().end());
    if (list->hasArrayFiller())
      elements.resize(context.getAsConstantArrayType(type)->getZExtSize(), list->getArrayFiller());
    initialiseFromList(target, type, elements, list->getInitializedFieldInUnion());
  } else if (const auto* list = dyn_cast<CXXParenListInitExpr>(initialiser)) {
    memory.zero(target, type);
    initialiseFromList(target, type, list->getInitExprs(), list->getInitializedFieldInUnion());
  } else if (const auto* lambda = dyn_cast<LambdaExpr>(initialiser)) {
    for (const auto& [field, value] : llvm::zip(lambda->getLambdaClass()->fields(), lambda->capture_inits()))
      initialise(Memory::member(target, layout.offsetOf(field)), field->getType(), value);
  } else if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr>(initialiser)) {
    memory.zero(target, type);
  } else if (const auto* loop = dyn_cast<ArrayInitLoopExpr>(initialiser);
             loop && type.isTriviallyCopyableType(context)) {
    memory.copy(target, evaluate(loop->getCommonExpr()->getSourceExpr()), type);
  } else if (const auto* choice = dyn_cast<ConditionalOperator>(initialiser); choice && choice->isPRValue()) {
    choose(
        evaluate(choice->getCond()), [&] { return initialise(target, type, choice->getTrueExpr()), target; },
        [&] { return initialise(target, type, choice->getFalseExpr()), target; });
  } else if (const auto* comma = dyn_cast<BinaryOperator>(initialiser); comma && comma->isCommaOp()) {
    evaluate(comma->getLHS());
    initialise(target, type, comma->getRHS());
  } else if (const auto* invocation = dyn_cast<CallExpr>(initialiser);
             invocation && invocation->isPRValue()) {
    call(invocation, target);
  } else if (const auto* bits = dyn_cast<BuiltinBitCastExpr>(initialiser)) {
    memory.storeAll(target, type,
                    memory.loadAll(evaluate(bits->getSubExpr()), bits->getSubExpr()->getType()));
  } else {
    trace.refuse(
        "it makes an object in a way that approxcc does not support ({0}); make it before the region",
        initialiser->getStmtClassName());
  }
}

void Executor::initialiseFromList(const Scalar& target, QualType type, Arguments elements,
                                  const FieldDecl* unionMember) {
  if (const ConstantArrayType* array = context.getAsConstantArrayType(type)) {
    const QualType element = array->getElementType();
    for (const auto& [i, initialiser] : llvm::enumerate(elements))
      initialise(Memory::member(target, static_cast<std::int64_t>(i) * layout.sizeOf(element)), element,
                 initialiser);
    return;
  }
  const auto initialiseNext = [&](std::int64_t offset, QualType partType) {
    if (elements.empty()) return memory.zero(Memory::member(target, offset), partType);
    const Expr* initialiser = elements.consume_front();
    // A member's default initialiser may use the members before it.
    const Scalar self = frame().self;
    if (isa<CXXDefaultInitExpr>(initialiser)) frame().self = target;
    initialise(Memory::member(target, offset), partType, initialiser);
    frame().self = self;
  };
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  for (const CXXBaseSpecifier& base : record->bases())
    initialiseNext(layout.offsetOfBase(record, base), base.getType());
  for (const FieldDecl* field : record->fields())
    if (!record->isUnion() || field == unionMember) initialiseNext(layout.offsetOf(field), field->getType());
}

void Executor::construct(const Scalar& target, QualType type, const CXXConstructExpr* expression) {
  if (const ConstantArrayType* array = context.getAsConstantArrayType(type);
      array && (!expression->getConstructor()->isTrivial() || expression->requiresZeroInitialization())) {
    const QualType element = array->getElementType();
    for (std::int64_t i = 0; i < array->getSExtSize(); ++i)
      construct(Memory::member(target, i * layout.sizeOf(element)), element, expression);
    return;
  }
  const CXXConstructorDecl* constructor = expression->getConstructor();
  if (expression->requiresZeroInitialization()) memory.zero(target, type);
  if (!constructor->isTrivial()) {
    invoke(expression, constructor, target, {expression->getArgs(), expression->getNumArgs()}, target);
  } else if (constructor->isCopyOrMoveConstructor()) {
    memory.copy(target, evaluate(expression->getArg(0)), type);
  }
}

void Executor::initialiseMembers(const CXXConstructorDecl* constructor) {
  for (const CXXCtorInitializer* initialiser : constructor->inits()) {
    const Part part = layout.partOf(constructor, initialiser);
    initialise(Memory::member(frame().self, part.offset), part.type, initialiser->getInit());
  }
}

/// Runs the destructor on an object of which nothing is known. It can then reach other memory only through
/// an unknown pointer or a global, and both are refused, so where the object really dies does not matter.
void Executor::checkDestructor(QualType type) {
  for (const CXXDestructorDecl* destructor : destructorsOf(type)) {
    const Memory::Scope scope(memory);
    if (destructor->isUserProvided()) invoke(nullptr, destructor, memory.allocate(), {}, {});
  }
}

} // namespace approxcc
