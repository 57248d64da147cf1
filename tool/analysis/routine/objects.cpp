#include "analysis/routine/lowering.h"

namespace approxcc::routine {

void Lowering::store(const Address& target, QualType leaf, Node value) {
  Node place = storage.at(target, leaf);
  // No call reaches a store to memory that the Executor does not know.
  if (place.kind != Kind::Unknown) emit(assignment(std::move(place), std::move(value)));
}

void Lowering::copy(const Address& to, const Address& from, QualType type) {
  layout.forEachLeaf(type, [&](std::int64_t offset, QualType leaf) {
    if (Layout::isAddress(leaf))
      storage.bind(to.plus(offset), storage.targetOf(from.plus(offset)));
    else
      store(to.plus(offset), leaf, storage.at(from.plus(offset), leaf));
  });
}

void Lowering::zero(const Address& target, QualType type) {
  layout.forEachLeaf(type, [&](std::int64_t offset, QualType leaf) {
    if (!Layout::isAddress(leaf)) store(target.plus(offset), leaf, constant(0, typeOf(leaf)));
  });
}

void Lowering::initialise(const Address& target, QualType type, const Expr* initialiser) {
  if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr>(initialiser)) return zero(target, type);
  if (Layout::isAddress(type)) return storage.bind(target, kept(locate(initialiser)));
  if (Layout::isLeaf(type)) return store(target, type, value(initialiser));
  if (const Expr* source = objectSource(initialiser)) return initialise(target, type, source);
  if (const auto* list = dyn_cast<InitListExpr>(initialiser)) return initialiseFromList(target, type, list);
  if (const auto* temporary = dyn_cast<CXXBindTemporaryExpr>(initialiser))
    return initialise(target, type, temporary->getSubExpr());

  if (const auto* construction = dyn_cast<CXXConstructExpr>(initialiser)) {
    const CXXConstructorDecl* constructor = construction->getConstructor();
    if (construction->requiresZeroInitialization()) zero(target, type);
    const QualType item = context.getBaseElementType(type);
    if (!constructor->isTrivial())
      for (std::int64_t offset = 0; offset < layout.sizeOf(type); offset += layout.sizeOf(item))
        invoke(construction, constructor, target.plus(offset),
               {construction->getArgs(), construction->getNumArgs()}, target);
    else if (constructor->isCopyOrMoveConstructor())
      copy(target, locate(construction->getArg(0)), type);
  } else if (const auto* lambda = dyn_cast<LambdaExpr>(initialiser)) {
    for (const auto& [field, captured] :
         llvm::zip(lambda->getLambdaClass()->fields(), lambda->capture_inits()))
      initialise(target.plus(layout.offsetOf(field)), field->getType(), captured);
  } else if (const auto* choice = dyn_cast<ConditionalOperator>(initialiser)) {
    choose(
        value(choice->getCond()), Type::Int,
        [&] { return initialise(target, type, choice->getTrueExpr()), constant(0); },
        [&] { return initialise(target, type, choice->getFalseExpr()), constant(0); });
  } else if (const auto* invocation = dyn_cast<CallExpr>(initialiser);
             invocation && invocation->isPRValue()) {
    call(invocation, target);
  } else if (initialiser->isGLValue()) {
    copy(target, locate(initialiser), type);
  } else {
    fail("it makes an object in a way that is not copied ({0})", initialiser->getStmtClassName());
  }
}

void Lowering::initialiseFromList(const Address& target, QualType type, const InitListExpr* list) {
  unsigned next = 0;
  const auto initialiseNext = [&](std::int64_t offset, QualType part) {
    const Expr* given = next < list->getNumInits() ? list->getInit(next++) : list->getArrayFiller();
    if (!given) return zero(target.plus(offset), part);
    const Address self = frame().self;
    if (isa<CXXDefaultInitExpr>(given)) frame().self = target;
    initialise(target.plus(offset), part, given);
    frame().self = self;
  };
  if (const ConstantArrayType* array = context.getAsConstantArrayType(type)) {
    for (std::int64_t i = 0; i < array->getSExtSize(); ++i)
      initialiseNext(i * layout.sizeOf(array->getElementType()), array->getElementType());
    return;
  }
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  for (const CXXBaseSpecifier& base : record->bases())
    initialiseNext(layout.offsetOfBase(record, base), base.getType());
  for (const FieldDecl* field : record->fields()) initialiseNext(layout.offsetOf(field), field->getType());
}

void Lowering::initialiseMembers(const CXXConstructorDecl* constructor) {
  for (const CXXCtorInitializer* initialiser : constructor->inits()) {
    const Part part = layout.partOf(constructor, initialiser);
    initialise(frame().self.plus(part.offset), part.type, initialiser->getInit());
  }
}

} // namespace approxcc::routine
