#include "analysis/routine/storage.h"

#include "support/text.h"

#include <llvm/Support/Regex.h>

namespace approxcc::routine {
namespace {

constexpr std::int64_t kMostElements = 16384;

bool holdsArray(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition()) return type->isArrayType();
  if (record->isUnion()) fail("it uses a union");
  return llvm::any_of(record->fields(),
                      [](const FieldDecl* field) { return holdsArray(field->getType()); }) ||
         llvm::any_of(record->bases(),
                      [](const CXXBaseSpecifier& base) { return holdsArray(base.getType()); });
}

Node sum(Node left, Node right) {
  const Type type = std::max({left.type, right.type, Type::Int});
  if (left.kind == Kind::Literal && left.whole == 0) return right;
  if (right.kind == Kind::Literal && right.whole == 0) return left;
  return operation("+", type, {converted(std::move(left), type), converted(std::move(right), type)});
}

Node element(std::string array, Type type, Node index) {
  return {Kind::Element, type, std::move(array), {std::move(index)}};
}

/// Which of the loops round an expression decide where it leads.
std::vector<std::size_t> decidingLoops(const OuterVisits::Visits& visits) {
  std::vector<bool> isIdle(visits.loops.size());
  std::vector<std::size_t> deciding;
  for (std::size_t loop = 0; loop < isIdle.size(); ++loop) {
    isIdle[loop] = true;
    std::map<std::vector<int>, OuterVisits::Spot> merged;
    for (const auto& [turns, spot] : visits.byTurns) {
      std::vector<int> rest = turns;
      for (std::size_t i = 0; i < rest.size(); ++i) rest[i] = isIdle[i] ? 0 : rest[i];
      if (merged.emplace(rest, spot).first->second == spot) continue;
      isIdle[loop] = false;
      deciding.push_back(loop);
      break;
    }
  }
  return deciding;
}

} // namespace

Type typeOf(const Layout& layout, QualType type) {
  const std::optional<ScalarType> scalar = Layout::scalarType(type);
  if (!scalar || scalar == ScalarType::Half || scalar == ScalarType::BFloat16)
    fail("it computes with '{0}'", type.getUnqualifiedType().getAsString());
  const NumberType number = layout.numberType(type);
  if (number.isReal) return number.bits == 32 ? Type::Float : Type::Double;
  if (number == kBool) return Type::Bool;
  const int rank = std::countr_zero(number.bits / 8U);
  return static_cast<Type>(static_cast<int>(Type::Int8) + (2 * rank) + (number.isSigned ? 0 : 1));
}

Address Address::plus(std::int64_t bytes) const {
  Address moved = *this;
  moved.offset += bytes;
  return moved;
}

Address Address::plus(const Node& index, std::int64_t stride) const {
  if (index.kind == Kind::Literal) return plus(index.whole * stride);
  Address moved = *this;
  moved.indices.emplace_back(converted(index, Type::Int), stride);
  return moved;
}

Node Address::position(std::int64_t unit) const {
  const auto inUnits = [&](std::int64_t bytes) {
    if (bytes % unit != 0) fail("it has an array whose elements are not aligned");
    return constant(bytes / unit);
  };
  Node total = constant(0);
  for (const auto& [index, stride] : indices)
    total = sum(total, stride == unit ? index : operation("*", Type::Int, {inUnits(stride), index}));
  return sum(total, inUnits(offset));
}

Storage::Storage(const Executor& executor)
    : executor(executor), outside(executor.memory.outside), layout(executor.layout) {
  for (const int object : executor.visits.indexedObjects())
    if (std::cmp_less(object, outside.objects.size())) indexedOrigins.insert(outside.objects[object].origin);
}

std::string Storage::uniqueName(llvm::StringRef wish) {
  // Those of the generated code round a routine, and the keywords that are also parts of names.
  static const llvm::Regex kReserved(
      "^((in|y)[0-9]+|inside|trusted|turns|rt|quick|narrow|model|isWanted|Result|return|this)$");
  std::string base;
  for (const char character : wish)
    if (llvm::isAlnum(character))
      base += character;
    else if (!base.empty() && base.back() != '_')
      base += '_';
  base = llvm::StringRef(base).rtrim('_').str();
  if (base.empty() || llvm::isDigit(base.front())) base = "value" + base;
  std::string name = base;
  int& number = lastNumbers.try_emplace(base, 1).first->second;
  while (kReserved.match(name) || !taken.insert(name).second) name = text("{0}_{1}", base, ++number);
  return name;
}

Address Storage::allocate(const std::string& name, QualType type) {
  objects.push_back({name, type, holdsArray(type)});
  return {.object = static_cast<int>(objects.size()) - 1};
}

Address Storage::constantAt(const VarDecl* declaration) {
  if (!constants.contains(declaration)) {
    const VarDecl* definition = declaration->getInitializingDeclaration();
    constants[declaration] = allocate(declaration->getNameAsString(), definition->getType()).object;
    objects.back().literals.emplace();
    addLiterals(objects.back(), *definition->evaluateValue(), definition->getType(), 0);
  }
  return {.object = constants[declaration]};
}

void Storage::addLiterals(Object& object, const APValue& value, QualType type, std::int64_t offset) {
  if (std::ssize(*object.literals) > kMostElements) fail("its table '{0}' is too large", object.name);
  if (value.isInt()) {
    (*object.literals)[offset] = constant(value.getInt().extOrTrunc(64).getSExtValue(), typeOf(layout, type));
  } else if (value.isFloat()) {
    const Type real = typeOf(layout, type);
    (*object.literals)[offset] = realConstant(value.getFloat().convertToDouble(), real);
  } else if (value.isLValue()) {
    const auto* target = dyn_cast_or_null<VarDecl>(value.getLValueBase().dyn_cast<const ValueDecl*>());
    if (target && isCompileTimeConstant(target))
      object.pointers[offset] = constantAt(target).plus(value.getLValueOffset().getQuantity());
  } else if (value.isArray()) {
    const QualType item = type->getAsArrayTypeUnsafe()->getElementType();
    for (unsigned i = 0; i < value.getArraySize(); ++i)
      addLiterals(object,
                  i < value.getArrayInitializedElts() ? value.getArrayInitializedElt(i)
                                                      : value.getArrayFiller(),
                  item, offset + (i * layout.sizeOf(item)));
  } else if (value.isStruct()) {
    const CXXRecordDecl* record = type->getAsCXXRecordDecl();
    for (const auto& [index, base] : llvm::enumerate(record->bases()))
      addLiterals(object, value.getStructBase(index), base.getType(),
                  offset + layout.offsetOfBase(record, base));
    for (const FieldDecl* field : record->fields())
      addLiterals(object, value.getStructField(field->getFieldIndex()), field->getType(),
                  offset + layout.offsetOf(field));
  }
}

Node Storage::temporary(const std::string& name, Type type) {
  const std::string unique = uniqueName(name);
  declarations[unique] = {Kind::Declare, type, unique};
  return variable(unique, type);
}

std::string Storage::arrayOf(Object& object, Type type, std::int64_t unit) {
  std::string& name = object.names[{0, type}];
  if (!name.empty()) return name;
  name = uniqueName(object.name);
  const std::int64_t size = layout.sizeOf(object.type) / unit;
  if (size > kMostElements) fail("its array '{0}' is too large", object.name);
  if (!object.literals) {
    declarations[name] = {.kind = Kind::Array, .type = type, .name = name, .whole = size};
    return name;
  }
  Node& table = tables.emplace_back(Node{Kind::Table, type, name, std::vector(size, constant(0, type))});
  for (const auto& [offset, value] : *object.literals)
    if (value.type == type) table.children[offset / unit] = value;
  return name;
}

Node Storage::at(const Address& address, QualType leaf) {
  const Type type = typeOf(layout, leaf);
  if (address.object < 0) return outerAt(address, type);
  Object& object = objects[address.object];
  if (object.literals && address.indices.empty())
    return object.literals->contains(address.offset) ? object.literals->at(address.offset)
                                                     : Node{Kind::Unknown, type};
  if (object.holdsArray)
    return element(arrayOf(object, type, layout.sizeOf(leaf)), type, address.position(layout.sizeOf(leaf)));
  if (!address.indices.empty()) fail("it indexes '{0}', which is no array", object.name);
  std::string& name = object.names[{address.offset, type}];
  if (name.empty())
    name = temporary(object.name +
                         layout.find(object.type, address.offset, Layout::isLeaf).value_or(Part()).name,
                     type)
               .name;
  return variable(name, type);
}

Node Storage::atSlot(std::size_t slot) {
  if (slots.contains(slot)) return slots.at(slot);
  const Type type = typeOf(layout, outside.slots[slot].type);
  const int origin = outside.objectOf(slot).origin;
  if (!indexedOrigins.contains(origin)) return slots[slot] = temporary(outside.nameOf(slot), type);
  std::string& name = outerArrays[{origin, type}];
  if (name.empty()) {
    name = uniqueName(llvm::StringRef(outside.nameOf(slot)).split('[').first);
    declarations[name] = {Kind::Array, type, name};
  }
  return slots[slot] = element(name, type, constant(declarations[name].whole++));
}

std::optional<std::size_t> Storage::slotAt(OuterVisits::Spot spot, std::int64_t offset) const {
  for (const auto& [number, slot] : llvm::enumerate(outside.slots))
    if (slot.object == spot.first && slot.offset == spot.second + offset && !slot.isNullTest) return number;
  return std::nullopt;
}

Node Storage::outerAt(const Address& address, Type type) {
  if (!address.outer) return {Kind::Unknown, type};
  if (address.outer->varies) return gathered(address, type);
  const std::optional<std::size_t> slot = slotAt(address.outer->byTurns.begin()->second, address.offset);
  return slot ? atSlot(*slot) : Node{Kind::Unknown, type};
}

Node Storage::gathered(const Address& address, Type type) {
  const OuterVisits::Visits& visits = *address.outer;
  const auto refuse = [] { fail("it reads or writes memory outside at an index that only a call can tell"); };
  if (!visits.isComplete) refuse();
  const std::vector<std::size_t> loops = decidingLoops(visits);
  Address place;
  std::int64_t size = 1;
  for (const std::size_t loop : llvm::reverse(loops)) {
    const auto counter = turnCounters.find(visits.loops[loop]);
    if (counter == turnCounters.end() || !executor.visits.isUnrolled(counter->first) || size > kMostElements)
      refuse();
    if (!counter->second) counter->second = temporary("turn", Type::Int);
    place.indices.emplace(place.indices.begin(), *counter->second, size);
    size *= 1 + std::ranges::max(visits.byTurns |
                                 std::views::transform([&](auto& each) { return each.first[loop]; }));
  }
  if (size > kMostElements) refuse();

  std::string array;
  std::vector<Node> order(size, constant(0));
  for (const auto& [turns, spot] : visits.byTurns) {
    const std::optional<std::size_t> slot = slotAt(spot, address.offset);
    if (!slot) continue;
    const Node found = atSlot(*slot);
    if (found.kind != Kind::Element || (!array.empty() && found.name != array)) refuse();
    array = found.name;
    std::int64_t position = 0;
    for (const auto& [loop, index] : llvm::zip_equal(loops, place.indices))
      position += turns[loop] * index.second;
    order[position] = found.children[0];
  }
  if (array.empty()) return {Kind::Unknown, type};
  if (llvm::all_of(llvm::enumerate(order),
                   [](auto each) { return std::cmp_equal(each.value().whole, each.index()); }))
    return element(array, type, place.position(1));
  tables.push_back({Kind::Table, Type::Int, uniqueName(array + "_order"), order});
  return element(array, type, element(tables.back().name, Type::Int, place.position(1)));
}

void Storage::bind(const Address& pointer, Address target) {
  if (pointer.object < 0) return;
  const auto [known, isNew] = objects[pointer.object].pointers.try_emplace(pointer.offset, target);
  const bool isSame = known->second == target || (known->second.object < 0 && target.object < 0);
  if (!isSame || !pointer.indices.empty())
    fail("its pointer '{0}' leads to several objects", objects[pointer.object].name);
}

Address Storage::targetOf(const Address& pointer) const {
  if (pointer.object < 0) return {};
  const auto isOwn = [](const auto& entry) { return entry.second.object >= 0; };
  if (!pointer.indices.empty() && llvm::any_of(objects[pointer.object].pointers, isOwn))
    fail("it takes a pointer from the table '{0}'", objects[pointer.object].name);
  if (!objects[pointer.object].pointers.contains(pointer.offset)) return {};
  return objects[pointer.object].pointers.at(pointer.offset);
}

} // namespace approxcc::routine
