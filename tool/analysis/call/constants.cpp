#include "analysis/call/memory.h"

namespace approxcc {

Scalar Memory::constant(const VarDecl* variable) {
  const auto [entry, isNew] =
      constantNumbers.try_emplace(variable, kFirstConstant + static_cast<int>(constants.size()));
  if (isNew) {
    const VarDecl* definition = variable->getInitializingDeclaration();
    addConstantCells(constants.emplace_back(), *definition->evaluateValue(), definition->getType(), 0);
  }
  return Scalar::pointer({.object = entry->second});
}

Scalar Memory::function(const FunctionDecl* declaration) {
  const auto [entry, isNew] = constantNumbers.try_emplace(
      declaration->getCanonicalDecl(), kFirstConstant + static_cast<int>(constants.size()));
  if (isNew) {
    constants.emplace_back();
    functions[entry->second] = declaration;
  }
  return Scalar::pointer({.object = entry->second});
}

const FunctionDecl* Memory::functionAt(const Place& place) const {
  const auto found = functions.find(place.object);
  return found == functions.end() ? nullptr : found->second;
}

/// A pointer in a constant. One to anything but a variable or a function, such as a string, has no known target.
Scalar Memory::address(const APValue& value, QualType type) {
  if (value.isNullPointer()) return Scalar::constant(0, kLong);
  const auto* base = value.getLValueBase().dyn_cast<const ValueDecl*>();
  if (const auto* named = dyn_cast_or_null<FunctionDecl>(base)) return function(named);
  const auto* variable = dyn_cast_or_null<VarDecl>(base);
  if (!variable || (variable->isStaticLocal() && !isCompileTimeConstant(variable)))
    return Scalar::opaque({}, kLong);
  Scalar start =
      isCompileTimeConstant(variable) ? constant(variable) : Scalar::pointer(outside.variable(variable));
  const ArrayType* array = context.getAsArrayType(variable->getType());
  if (array && context.hasSameUnqualifiedType(array->getElementType(), type->getPointeeType()))
    start = decay(start, variable->getType());
  return member(start, value.getLValueOffset().getQuantity());
}

void Memory::addConstantCells(Cells& cells, const APValue& value, QualType type, std::int64_t offset) {
  // Elements that are left out read as opaque constants, which is all that a large table of numbers needs.
  constexpr unsigned kMaxKnownElements = 256;
  trace.spend(1);
  if (Layout::isLeaf(type)) {
    cells[offset] = {.value = value.isLValue() ? address(value, type) : literal(value, type), .type = type};
  } else if (value.isArray()) {
    const QualType element = context.getAsArrayType(type)->getElementType();
    const unsigned count =
        holdsPointer(element) ? value.getArraySize() : std::min(value.getArraySize(), kMaxKnownElements);
    for (unsigned i = 0; i < count; ++i) {
      const APValue& item =
          i < value.getArrayInitializedElts() ? value.getArrayInitializedElt(i) : value.getArrayFiller();
      addConstantCells(cells, item, element, offset + i * layout.sizeOf(element));
    }
  } else if (value.isStruct()) {
    const CXXRecordDecl* record = type->getAsCXXRecordDecl();
    for (const auto& [index, base] : llvm::enumerate(record->bases()))
      addConstantCells(cells, value.getStructBase(index), base.getType(),
                       offset + layout.offsetOfBase(record, base));
    for (const FieldDecl* field : record->fields())
      addConstantCells(cells, value.getStructField(field->getFieldIndex()), field->getType(),
                       offset + layout.offsetOf(field));
  } else if (value.isUnion() && value.getUnionField()) {
    addConstantCells(cells, value.getUnionValue(), value.getUnionField()->getType(), offset);
  }
}

Scalar Memory::literal(const APValue& value, QualType type) const {
  const NumberType number = layout.numberType(type);
  if (value.isInt())
    return Scalar::constant(static_cast<std::int64_t>(value.getInt().extOrTrunc(64).getZExtValue()), number);
  if (!value.isFloat() || !value.getFloat().isFinite()) return Scalar::opaque({}, number);
  llvm::SmallString<32> digits;
  value.getFloat().toString(digits);
  if (digits.find_first_of(".E") == llvm::StringRef::npos) digits += ".0";
  const Text spelling{digits.str().str() + (number.bits == 32 ? "f" : ""), digits.front() == '-' ? 1 : 0};
  llvm::APFloat real = value.getFloat();
  bool isInexact = false;
  real.convert(llvm::APFloat::IEEEdouble(), llvm::APFloat::rmNearestTiesToEven, &isInexact);
  hazards.noteConstant(real.convertToDouble());
  return Scalar::symbolic(
      {.code = spelling, .name = spelling, .formula = Formula::constant(real.convertToDouble())}, {}, number);
}

} // namespace approxcc
