#include "analysis/call/layout.h"

#include <clang/AST/RecordLayout.h>

namespace approxcc {
namespace {

/// Such names change between versions of the library.
bool hidesMembers(const CXXRecordDecl* record) {
  const auto isHidden = [](const FieldDecl* field) {
    return field->getAccess() != AS_public || field->getName().starts_with('_');
  };
  return isLibrary(record) && (record->getNumBases() > 0 || llvm::any_of(record->fields(), isHidden));
}

} // namespace

bool Layout::isLeaf(QualType type) {
  return (!type->isRecordType() && !type->isArrayType()) || scalarType(type);
}

std::optional<ScalarType> Layout::scalarType(QualType leaf) {
  if (leaf->isBooleanType()) return ScalarType::Bool;
  if (leaf->isIntegralOrEnumerationType()) return ScalarType::Integer;
  // The members of such a class are followed, and only the interface sees a number.
  if (isClassRoundBits(leaf)) return std::nullopt;
  return leaf->isRealFloatingType() ? realTypeOf(leaf).value_or(ScalarType::Double) : realTypeOf(leaf);
}

NumberType Layout::numberType(QualType leaf) const {
  if (isAddress(leaf)) return kLong;
  if (leaf->isBooleanType()) return kBool;
  const std::optional<ScalarType> scalar = scalarType(leaf);
  const std::uint64_t bits = scalar ? context.getTypeSize(leaf) : 0;
  if (!scalar || bits > 64 || (leaf->isRealFloatingType() && bits < 32))
    trace.refuse(
        "it uses the type '{0}', which approxcc does not support; use a float, a double or a plain integer",
        leaf.getAsString());
  const bool isReal = scalar != ScalarType::Integer;
  return {static_cast<std::uint8_t>(bits), isReal || leaf->isSignedIntegerOrEnumerationType(), isReal};
}

bool Layout::alike(QualType a, QualType b) const {
  if (!isLeaf(a) || !isLeaf(b)) return false;
  return scalarType(a) == scalarType(b) && numberType(a) == numberType(b);
}

std::int64_t Layout::sizeOf(QualType type) const {
  if (type->isReferenceType()) return sizeOf(context.VoidPtrTy);
  return type->isIncompleteType() || type->isFunctionType() ? 1
                                                            : context.getTypeSizeInChars(type).getQuantity();
}

std::int64_t Layout::offsetOf(const ValueDecl* field) const {
  if (const auto* plain = dyn_cast<FieldDecl>(field); plain && plain->isBitField())
    trace.refuse("it uses the bit-field '{0}'; copy that to a plain variable before the region",
                 field->getName());
  return context.toCharUnitsFromBits(static_cast<std::int64_t>(context.getFieldOffset(field))).getQuantity();
}

std::int64_t Layout::offsetOfBase(const CXXRecordDecl* derived, const CXXBaseSpecifier& base) const {
  if (base.isVirtual())
    trace.refuse(
        "it uses a virtual base class, which approxcc does not support; copy its members before the region");
  return context.getASTRecordLayout(derived)
      .getBaseClassOffset(base.getType()->getAsCXXRecordDecl())
      .getQuantity();
}

std::int64_t Layout::offsetOfCast(const CastExpr* cast) const {
  const bool isDowncast = cast->getCastKind() == CK_BaseToDerived;
  const QualType derived = isDowncast ? cast->getType() : cast->getSubExpr()->getType();
  const CXXRecordDecl* record =
      derived->isPointerType() ? derived->getPointeeCXXRecordDecl() : derived->getAsCXXRecordDecl();
  std::int64_t offset = 0;
  for (const CXXBaseSpecifier* base : cast->path()) {
    offset += offsetOfBase(record, *base);
    record = base->getType()->getAsCXXRecordDecl();
  }
  return isDowncast ? -offset : offset;
}

Part Layout::partOf(const CXXConstructorDecl* constructor, const CXXCtorInitializer* initialiser) const {
  const CXXRecordDecl* record = constructor->getParent();
  if (initialiser->isAnyMemberInitializer())
    return {initialiser->getAnyMember()->getType(), initialiser->isIndirectMemberInitializer()
                                                        ? offsetOf(initialiser->getIndirectMember())
                                                        : offsetOf(initialiser->getMember())};
  if (!initialiser->isBaseInitializer()) return {context.getCanonicalTagType(record)};
  const QualType type(initialiser->getBaseClass(), 0);
  const auto* base = llvm::find_if(record->bases(), [&](const CXXBaseSpecifier& one) {
    return context.hasSameUnqualifiedType(one.getType(), type);
  });
  if (base == record->bases_end())
    trace.refuse(
        "it uses a virtual base class, which approxcc does not support; copy its members before the region");
  return {type, offsetOfBase(record, *base)};
}

void Layout::forEachLeaf(QualType type, llvm::function_ref<void(std::int64_t, QualType)> visit,
                         std::int64_t offset) const {
  if (isLeaf(type)) return trace.spend(1), visit(offset, type);
  if (const ConstantArrayType* array = context.getAsConstantArrayType(type)) {
    const QualType element = array->getElementType();
    for (std::int64_t i = 0; i < array->getSExtSize(); ++i)
      forEachLeaf(element, visit, offset + i * sizeOf(element));
    return;
  }
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  // A block's group holds only a tag, which its methods do not read.
  if (!record || !record->hasDefinition() || (record->getName() == "thread_block" && isOfGroups(record)))
    return;
  if (record->isUnion()) {
    const auto largest = llvm::max_element(record->fields(), [&](const FieldDecl* a, const FieldDecl* b) {
      return sizeOf(a->getType()) < sizeOf(b->getType());
    });
    if (largest != record->field_end()) forEachLeaf(largest->getType(), visit, offset);
    return;
  }
  for (const CXXBaseSpecifier& base : record->bases())
    forEachLeaf(base.getType(), visit, offset + offsetOfBase(record, base));
  for (const FieldDecl* field : record->fields())
    forEachLeaf(field->getType(), visit, offset + offsetOf(field));
}

std::optional<Part> Layout::findIn(const Part& whole, std::int64_t offset,
                                   llvm::function_ref<bool(QualType)> wanted, bool outermost) const {
  const std::int64_t inside = offset - whole.offset;
  if (inside < 0 || inside >= sizeOf(whole.type)) return std::nullopt;
  if (inside == 0 && wanted(whole.type)) return whole;
  if (isLeaf(whole.type)) return std::nullopt;

  // `part` is given as if `whole` were the outermost object.
  const auto search = [&](const Part& part) {
    return findIn({part.type, whole.offset + part.offset, whole.path + part.path, whole.name + part.path,
                   part.field ? part.field : whole.field, whole.isPublic && part.isPublic,
                   whole.isOwn && part.isOwn},
                  offset, wanted, false);
  };
  if (const ArrayType* array = context.getAsArrayType(whole.type)) {
    const std::int64_t stride = sizeOf(array->getElementType());
    return search({array->getElementType(), inside / stride * stride, text("[{0}]", inside / stride)});
  }
  const CXXRecordDecl* record = whole.type->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition() || record->isLambda()) return std::nullopt;
  const auto named = [&](Part part) {
    if (!hidesMembers(record)) return part;
    int number = 0;
    forEachLeaf(whole.type, [&](std::int64_t start, QualType) { number += start < inside ? 1 : 0; });
    part.name = text("{0}[{1}]", whole.name, number);
    return part;
  };
  for (const FieldDecl* field : record->fields()) {
    if (field->isBitField()) continue;
    const bool isPublic = field->getAccess() == AS_public;
    const std::string step = field->getName().empty() ? "" : "." + field->getName().str();
    std::optional<Part> found =
        search({field->getType(), offsetOf(field), step, "", field, isPublic, outermost || isPublic});
    // A class round a 16-bit number goes by its own name.
    if (found && realTypeOfBits(field)) found->name = whole.name;
    if (found) return realTypeOfBits(field) ? *found : named(*found);
  }
  // The derived class may hide a base's member, so its name alone is not enough.
  for (const CXXBaseSpecifier& base : record->bases())
    if (const auto found = search({.type = base.getType(),
                                   .offset = offsetOfBase(record, base),
                                   .isPublic = false,
                                   .isOwn = false}))
      return named(*found);
  return std::nullopt;
}

} // namespace approxcc
