#include "analysis/kernel/item_walk.h"

namespace approxcc {

Address partOf(Address place) {
  place.isWholeVariable = false;
  if (place.space == Space::Own) place.code.clear();
  return place;
}

double ItemWalk::sizeOf(QualType type) const {
  if (type.isNull() || type->isIncompleteType() || type->isFunctionType()) return 0;
  return static_cast<double>(context.getTypeSizeInChars(type).getQuantity());
}

Address ItemWalk::moved(Address place, const std::optional<Polynomial>& count, QualType element) const {
  if (place.offset && count && sizeOf(element) > 0)
    place.offset = *place.offset + *count * sizeOf(element);
  else
    place.offset.reset();
  return partOf(place);
}

Known ItemWalk::argumentValue(const std::string& code, QualType type) {
  Known value{.isFixed = true};
  if (type->isIntegerType() && !type->isEnumeralType()) value.number = Polynomial::symbol(code);
  if (type->isObjectPointerType() || type->isVoidPointerType())
    value.place = {.space = Space::Argument, .code = code, .offset = 0};
  if (type->isRecordType()) value.argument = code;
  return value;
}

Known ItemWalk::load(const Address& place, QualType type, SourceLocation location) {
  access(AccessKind::Read, place, type, location);
  if (place.space != Space::Own || !place.variable) return {};
  useAxes(variables.lookup(place.variable).axes, location);
  const Known whole = place.isWholeVariable ? variables.lookup(place.variable).value : Known();
  if (assigned.anew.contains(place.variable)) return {};
  if (assigned.atAll.contains(place.variable)) return {.place = moved(whole.place, std::nullopt, type)};
  return place.isWholeVariable || place.code.empty() ? whole : argumentValue(place.code, type);
}

void ItemWalk::store(const Address& place, QualType type, SourceLocation location, bool isStep) {
  if (place.space == Space::Own && place.variable) {
    ++effects;
    assigned.atAll.insert(place.variable);
    if (!isStep || !place.isWholeVariable) assigned.anew.insert(place.variable);
  }
  access(AccessKind::Write, place, type, location);
}

void ItemWalk::access(AccessKind kind, const Address& place, QualType type, SourceLocation location) {
  if (place.space == Space::Own) {
    if (assigned.atAll.contains(place.variable) &&
        variables.lookup(place.variable).depth < trace.loops.size())
      keepLoops(location, text("'{0}' may carry a value from one round of the grid-stride loop to the next",
                               place.variable->getName()));
    return;
  }
  check(location, effectOfAccess(type, kind != AccessKind::Read));
  ++effects;
  if (place.space == Space::Constant) return;
  if (kind != AccessKind::Read) noteWork(location, "a store");

  Access made{.kind = kind,
              .place = place,
              .lastOffset = place.offset,
              .bytes = sizeOf(type),
              .isSteered =
                  isSteered || llvm::any_of(frames, [](const Frame& frame) { return frame.isSteered; }),
              .location = inUsersCode(location)};
  // With a second counter the offsets keep a symbol, and so say nothing.
  for (const auto& [symbol, values] : counters) {
    const Polynomial factor = place.offset.value_or(0).factorOf(symbol);
    if (factor == 0 || !factor.isUniform()) continue;
    made.place.offset = place.offset->without(symbol) + factor * values.first;
    made.lastOffset = place.offset->without(symbol) + factor * values.second;
    break;
  }
  trace.accesses.push_back(std::move(made));
  bypassed.push_back(0);
}

} // namespace approxcc
