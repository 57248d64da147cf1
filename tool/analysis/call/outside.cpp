#include "analysis/call/outside.h"

namespace approxcc {
namespace {

constexpr int kComparisonLooseness = 6;

Term plainTerm(const std::string& code, const std::string& name) { return {{code}, {name}}; }

/// The sum of two indices, which pointer arithmetic forms without wrapping.
Scalar addIndices(const Scalar& a, const Scalar& b) {
  if (a.is(0) || b.is(0)) return a.is(0) ? b : a;
  if (b.isConstant && a.type.isSigned && a.type.bits >= kInt.bits)
    return applyBinary("+", a, convert(b, a.type), a.type);
  return applyBinary("+", convert(a, kLong), convert(b, kLong), kLong);
}

Scalar indexPlus(const Scalar& index, std::int64_t elements) {
  Scalar sum =
      index.isConstant ? Scalar::constant(elements, llvm::isInt<32>(elements) ? kInt : kLong) : index;
  sum.addend = elements;
  return sum;
}

std::string globalName(const ValueDecl* declaration) {
  if (const auto* record = dyn_cast<CXXRecordDecl>(declaration->getDeclContext())) {
    const ASTContext& context = declaration->getASTContext();
    return qualifiedTypeName(context, context.getCanonicalTagType(record)) +
           "::" + declaration->getNameAsString();
  }

  std::string name = "::";
  llvm::raw_string_ostream stream(name);
  declaration->getNameForDiagnostic(stream, plainPolicy(declaration->getASTContext()), /*Qualified=*/true);
  return name;
}

} // namespace

Place Outside::intern(OuterObject object, bool isNewOrigin) {
  const std::string key =
      object.base.code.text + (object.isSequence ? "[" + object.index.spelt().code.text : "");
  // A pointer that a loop casts and advances gets a longer name in each turn.
  trace.spend(key.size() / 16);
  const auto [entry, isNew] = objectNumbers.try_emplace({object.root, key}, static_cast<int>(objects.size()));
  if (isNewOrigin) object.origin = entry->second;
  if (isNew) objects.push_back(std::move(object));
  return {.object = entry->second};
}

Place Outside::variable(const ValueDecl* declaration) {
  const bool isLocal = declaration->getParentFunctionOrMethod(/*LexicalParent=*/true) != nullptr;
  if (!isLocal && !declaration->isCXXClassMember() &&
      subject.sources().isBeforeInTranslationUnit(subject.code->getBeginLoc(),
                                                  declaration->getCanonicalDecl()->getLocation()))
    trace.refuse("it uses '{0}', which is declared after the region or in another file; declare that before "
                 "the region, or make it const if it never changes",
                 declaration->getName());

  OuterObject object;
  object.base = plainTerm(isLocal ? declaration->getNameAsString() : globalName(declaration),
                          declaration->getNameAsString());
  object.type = declaration->getType().getNonReferenceType();
  object.root = declaration;
  object.isReferent = declaration->getType()->isReferenceType() || isa<BindingDecl>(declaration);
  object.isVariable = !object.isReferent;
  object.isRestrict = object.isReferent && declaration->getType().isRestrictQualified();
  if (object.type->isIncompleteArrayType()) {
    object.type = subject.context().getAsArrayType(object.type)->getElementType();
    object.isSequence = true;
    // All `extern __shared__` arrays start at one address.
    object.isVariable = false;
  }
  return intern(std::move(object), true);
}

Place Outside::self() {
  const QualType type = subject.context().getCanonicalTagType(subject.thisClass());
  return intern({.base = plainTerm("this", ""), .type = type, .isSequence = true, .isReferent = true}, true);
}

Place Outside::threadIndex(const std::string& name) {
  return intern({.base = plainTerm(name, name), .type = subject.context().UnsignedIntTy, .isVariable = true},
                true);
}

Place Outside::pointee(std::size_t slot) {
  const OuterObject& holder = objectOf(slot);
  const QualType pointer = slots[slot].type;
  OuterObject object{.base = slots[slot].term, .type = pointer->getPointeeType(), .root = holder.root};
  object.isReferent = pointer->isReferenceType();
  object.isSequence = !object.isReferent;
  object.isRestrict = pointer.isRestrictQualified();
  object.addressSources = Sources(holder.addressSources).set(slot);
  return intern(std::move(object), true);
}

Place Outside::element(OuterObject sequence, const Scalar& index) {
  if (!index.isExpressible())
    trace.refuse("it indexes '{0}' with too long an expression; compute the index before the region",
                 sequence.base.name.text);
  const std::int64_t stride = layout.sizeOf(sequence.type);
  sequence.isSequence = true;
  sequence.isReferent = false;
  sequence.index = indexPlus(index, 0);
  sequence.addressSources |= index.sources;
  Place place = intern(std::move(sequence), false);
  place.offset = index.addend * stride;
  return place;
}

Place Outside::advance(Place place, const Scalar& elements, QualType elementType) {
  const OuterObject& object = objects[place.object];
  const std::int64_t stride = layout.sizeOf(elementType);
  const bool inArray = place.arrayBegin != place.arrayEnd;
  const bool indexWraps = !inArray && !object.index.type.isSigned && object.index.type.bits < kLong.bits;
  if (elements.isConstant && (!indexWraps || elements.is(0))) {
    place.offset += elements.addend * stride;
    return place;
  }
  if (inArray) {
    const auto isTheArray = [&](QualType type) {
      return type->isArrayType() &&
             layout.sizeOf(subject.context().getAsArrayType(type)->getElementType()) == stride;
    };
    if (const std::optional<Located> array =
            locateIn({.object = place.object, .offset = place.arrayBegin}, isTheArray)) {
      OuterObject sequence = object;
      sequence.base = array->term;
      sequence.type = subject.context().getAsArrayType(array->part.type)->getElementType();
      return element(
          sequence, addIndices(elements, Scalar::constant((place.offset - place.arrayBegin) / stride, kInt)));
    }
  } else if (object.isSequence && layout.sizeOf(object.type) == stride && place.offset % stride == 0) {
    const Scalar start = indexPlus(object.index, place.offset / stride);
    return element(object, start.isConstant ? addIndices(elements, start) : addIndices(start, elements));
  }
  trace.refuse("it indexes a part of '{0}' that is no array; copy the values to an array first",
               nameOf(place));
}

std::optional<QualType> Outside::bitsAt(const Place& place, QualType real) const {
  const std::optional<ScalarType> wanted = realTypeOf(real);
  const std::optional<Located> located =
      wanted && Layout::isLeaf(real) ? locateIn(place, Layout::isLeaf) : std::nullopt;
  return located && realTypeOfBits(located->part.field) == wanted ? std::optional(located->part.type)
                                                                  : std::nullopt;
}

Place Outside::cast(const Place& place, QualType from, QualType to) {
  const ASTContext& context = subject.context();
  const auto isOf = [&](QualType wanted) {
    return [&context, wanted](QualType type) { return context.hasSameUnqualifiedType(type, wanted); };
  };
  if (place.isAnywhere || to->isVoidType() || locateIn(place, isOf(to)) || bitsAt(place, to)) return place;

  OuterObject object = objects[place.object];
  Term pointer = object.base;
  if (!object.isSequence || !object.index.is(0) || place.offset != 0) {
    const std::optional<Located> start =
        from->isVoidType() ? locateIn(place, Layout::isLeaf) : locateIn(place, isOf(from));
    if (!start)
      trace.refuse(
          "it casts a pointer into '{0}' in a way that approxcc cannot follow; cast it before the region",
          nameOf(place));
    pointer = {{"&" + start->term.code.text, kUnaryLooseness}, start->term.name, start->term.size};
  }
  object.base = {{text("({0}*){1}", qualifiedTypeName(context, to), pointer.code.text), kUnaryLooseness},
                 pointer.name,
                 pointer.size + 1};
  object.type = to;
  object.isCast = true;
  return element(object, Scalar::constant(0, kInt));
}

std::optional<Outside::Located> Outside::locateIn(const Place& place,
                                                  llvm::function_ref<bool(QualType)> wanted,
                                                  bool indexZeroIsNamed) const {
  const OuterObject& object = objects[place.object];
  const std::int64_t stride = layout.sizeOf(object.type);
  const std::int64_t elements = object.isSequence ? llvm::divideFloorSigned(place.offset, stride) : 0;
  const std::optional<Part> part = layout.find(object.type, place.offset - elements * stride, wanted);
  if (!part) return std::nullopt;

  Term term = object.base;
  const bool isThis = object.base.code.text == "this";
  const bool isPointedAt = object.isSequence && object.index.is(0) && elements == 0 && !indexZeroIsNamed;
  if (isPointedAt) {
    term.code = {"*" + term.code.text, kUnaryLooseness};
  } else if (object.isSequence) {
    const Term index = indexPlus(object.index, elements).spelt();
    term = {{within(term.code) + "[" + index.code.text + "]"},
            {within(term.name) + "[" + index.name.text + "]"},
            term.size + index.size,
            term.cost + index.cost};
  }
  if (part->path.empty()) return Located{term, *part};

  term.name = {isThis && !part->name.empty() ? part->name.substr(1) : within(term.name) + part->name};
  if (!(isThis ? part->isOwn : part->isPublic)) {
    const QualType type =
        part->type->isEnumeralType() ? part->type->getAsEnumDecl()->getIntegerType() : part->type;
    const bool isReference = type->isReferenceType();
    const QualType stored = isReference ? subject.context().getPointerType(type->getPointeeType()) : type;
    term.code = {text("{0}::approxcc::member<{1}>({2}, {3})", isReference ? "*" : "",
                      qualifiedTypeName(subject.context(), stored), term.code.text, part->offset),
                 isReference ? kUnaryLooseness : 0};
  } else if (isPointedAt && part->path.front() == '.') {
    term.code = {within(object.base.code) + "->" + part->path.substr(1)};
  } else {
    term.code = {within(term.code) + part->path};
  }
  return Located{term, *part};
}

std::size_t Outside::addSlot(Slot slot) {
  if (slots.size() == kMaxSources)
    trace.refuse(
        "it touches hundreds of values in '{0}', and a region has at most {1} inputs and {2} outputs; "
        "if that is a table that never changes, make it constexpr",
        nameOf(Place{.object = slot.object}), kMaxInputs, kMaxValues);
  if (!objects[slot.object].root && slot.term.code.text.starts_with("threadIdx."))
    ofThreadIndex.set(slots.size());
  slotNumbers[{slot.object, slot.offset, slot.isNullTest}] = slots.size();
  slots.push_back(std::move(slot));
  return slots.size() - 1;
}

std::optional<std::size_t> Outside::slotAt(const Place& place, QualType leaf) {
  leaf = bitsAt(place, leaf).value_or(leaf);
  const auto known = slotNumbers.find({place.object, place.offset, false});
  if (known != slotNumbers.end() && layout.alike(slots[known->second].type, leaf)) return known->second;
  const OuterObject& object = objects[place.object];
  const bool isPastArray = place.arrayBegin != place.arrayEnd &&
                           (place.offset < place.arrayBegin || place.offset >= place.arrayEnd);
  const std::optional<Located> located =
      locateIn(place, [&](QualType type) { return layout.alike(type, leaf); });
  if (!located && isPastArray) return std::nullopt;
  if (const CXXRecordDecl* record = object.type->getAsCXXRecordDecl();
      !located && record && record->isLambda())
    trace.refuse(
        "it uses what the lambda '{0}' has captured; define the lambda in the region, or use a functor",
        nameOf(place));
  if (!located || known != slotNumbers.end())
    trace.refuse("it uses the bytes of '{0}' as another type; convert them before the region", nameOf(place));
  return addSlot({.object = place.object,
                  .offset = place.offset,
                  .type = located->part.type,
                  .field = located->part.field,
                  .term = located->term});
}

std::optional<std::size_t> Outside::nullTest(const Place& place) {
  const OuterObject& object = objects[place.object];
  if (!object.isSequence || object.isReferent || !object.index.is(0) || place.offset != 0)
    return std::nullopt;
  if (const auto known = slotNumbers.find({place.object, 0, true}); known != slotNumbers.end())
    return known->second;
  const Term test{{object.base.code.text + " != nullptr", kComparisonLooseness},
                  {object.base.name.text + " != nullptr", kComparisonLooseness}};
  return addSlot(
      {.object = place.object, .type = subject.context().BoolTy, .term = test, .isNullTest = true});
}

Scalar Outside::initialValue(std::size_t slot) {
  const QualType type = slots[slot].type;
  if (Layout::isAddress(type)) return Scalar::pointer(pointee(slot));
  const NumberType number = layout.numberType(type);
  if (type->isRecordType() || realTypeOfBits(slots[slot].field))
    return Scalar::opaque(Sources().set(slot), number);
  Term term = slots[slot].term;
  // Terms spell each type one way, so that overloads such as `min` resolve as they did.
  if (number != kBool && type.getCanonicalType().getUnqualifiedType().getAsString() != typeName(number) &&
      !type->isSpecificBuiltinType(BuiltinType::UInt))
    term.code = {text("static_cast<{0}>({1})", typeName(number), term.code.text)};
  term.formula = Formula::input(slot);
  return Scalar::symbolic(term, Sources().set(slot), number);
}

std::string Outside::nameOf(std::size_t slot) const {
  const Slot& named = slots[slot];
  const OuterObject& object = objectOf(slot);
  const auto isOtherElement = [&](const Slot& other) {
    const OuterObject& neighbour = objects[other.object];
    return neighbour.origin == object.origin &&
           (other.object != named.object || other.offset < 0 || other.offset >= layout.sizeOf(object.type));
  };
  if (named.isNullTest || !object.isSequence || object.isReferent || llvm::none_of(slots, isOtherElement))
    return named.term.name.text;
  const auto isLeaf = [&](QualType type) { return layout.alike(type, named.type); };
  return locateIn({.object = named.object, .offset = named.offset}, isLeaf, true)->term.name.text;
}

std::string Outside::nameOf(const Place& place) const {
  const auto isArray = [](QualType type) { return type->isArrayType(); };
  if (place.arrayBegin != place.arrayEnd)
    if (const std::optional<Located> array =
            locateIn({.object = place.object, .offset = place.arrayBegin}, isArray))
      return array->term.name.text;
  const std::string& name = objects[place.object].base.name.text;
  return name.empty() ? "*this" : name;
}

} // namespace approxcc
