#include "analysis/call/memory.h"

namespace approxcc {
namespace {

/// More routes than this to one access make no condition that is worth evaluating.
constexpr std::size_t kMaxRoutes = 24;

bool continues(const Route& route, const Route& start) {
  return start.size() <= route.size() && std::equal(start.begin(), start.end(), route.begin());
}

void addRoute(std::vector<Route>& routes, const Route& route) {
  if (llvm::any_of(routes, [&](const Route& known) { return continues(route, known); })) return;
  std::erase_if(routes, [&](const Route& known) { return continues(known, route); });
  if (routes.size() < kMaxRoutes) return routes.push_back(route);
  const Route shared(route.begin(), std::ranges::mismatch(route, routes.back()).in1);
  routes.back() = shared;
  routes.back().push_back({std::make_shared<Scalar>(Scalar::opaque({}, kBool))});
}

/// Changes every place that a pointer may point at.
template <class Change> Scalar withPlaces(Scalar pointer, Change change) {
  pointer.isConstant = false;
  for (Target& target : pointer.targets) change(target.place);
  return pointer;
}

} // namespace

Memory::Scope::~Scope() {
  auto& objects = memory.state.objects;
  objects.erase(objects.lower_bound(firstLocal), objects.end());
  memory.nextLocal = firstLocal;
}

Scalar Memory::allocate() {
  state.objects.erase(nextLocal);
  return Scalar::pointer({.object = nextLocal++});
}

Scalar Memory::unknown(QualType leaf) const {
  if (Layout::isAddress(leaf)) return nowhere();
  return Scalar::symbolic({{"unknown"}, {"unknown"}}, {}, layout.numberType(leaf));
}

std::vector<std::size_t> Memory::slotsAt(const Scalar& pointer, QualType type) {
  std::vector<std::size_t> slots;
  if (pointer.targets.size() != 1 || pointer.targets[0].place.object >= kFirstConstant ||
      pointer.targets[0].place.isAnywhere)
    return slots;
  layout.forEachLeaf(type, [&](std::int64_t offset, QualType leaf) {
    if (const auto slot = outside.slotAt(member(pointer, offset).targets[0].place, leaf))
      slots.push_back(*slot);
  });
  return slots;
}

void Memory::requireTargets(const Scalar& pointer) const {
  if (pointer.targets.empty() && state.isReachable)
    trace.refuse("it follows a pointer whose target approxcc cannot tell; pass the values themselves");
}

Scalar Memory::load(const Scalar& pointer, QualType leaf) {
  if (!scratch.holds(pointer)) trace.check(effectOfAccess(leaf, /*isWrite=*/false));
  requireTargets(pointer);
  Scalar value = Scalar::opaque({}, layout.numberType(leaf));
  for (const Target& target : llvm::reverse(pointer.targets)) {
    if (target.guard) state.route.push_back({target.guard});
    const Sources touched = state.alwaysTouched;
    const Scalar loaded = loadFrom(target.place, leaf);
    if (target.guard) {
      state.route.pop_back();
      state.alwaysTouched = touched;
    }
    value = &target == &pointer.targets.back() ? loaded : select(*target.guard, loaded, value);
  }
  return value;
}

void Memory::store(const Scalar& pointer, QualType leaf, const Scalar& value) {
  if (!scratch.holds(pointer)) trace.check(effectOfAccess(leaf, /*isWrite=*/true));
  requireTargets(pointer);
  for (const Target& target : pointer.targets) {
    if (!target.guard) return storeTo(target.place, leaf, value);
    PathState untouched = state;
    untouched.route.push_back({target.guard, false});
    state.route.push_back({target.guard});
    storeTo(target.place, leaf, value);
    state = join(std::move(state), std::move(untouched));
  }
}

void Memory::copy(const Scalar& to, const Scalar& from, QualType type) {
  // All is read before anything is written, as the two may be one object.
  std::vector<Scalar> values;
  layout.forEachLeaf(
      type, [&](std::int64_t offset, QualType leaf) { values.push_back(load(member(from, offset), leaf)); });
  auto next = values.begin();
  layout.forEachLeaf(type,
                     [&](std::int64_t offset, QualType leaf) { store(member(to, offset), leaf, *next++); });
}

Sources Memory::loadAll(const Scalar& pointer, QualType type) {
  Sources sources;
  layout.forEachLeaf(type, [&](std::int64_t offset, QualType leaf) {
    sources |= dependencies(load(member(pointer, offset), leaf));
  });
  return sources;
}

void Memory::storeAll(const Scalar& pointer, QualType type, const Sources& sources) {
  layout.forEachLeaf(type, [&](std::int64_t offset, QualType leaf) {
    store(member(pointer, offset), leaf, Scalar::opaque(sources, layout.numberType(leaf)));
  });
}

void Memory::zero(const Scalar& pointer, QualType type) {
  layout.forEachLeaf(type, [&](std::int64_t offset, QualType leaf) {
    const NumberType number = layout.numberType(leaf);
    store(member(pointer, offset), leaf,
          leaf->isRecordType() ? Scalar::opaque({}, number) : convert(Scalar::constant(0, kInt), number));
  });
}

Scalar Memory::loadFrom(const Place& place, QualType leaf) {
  if (place.object >= kFirstLocal) return loadOwn(state.cells(place.object), place, leaf);
  if (place.object == kNowhere) return unknown(leaf);
  if (place.object >= kFirstConstant && !scratch.holds(place))
    return loadOwn(constants[place.object - kFirstConstant], place, leaf);
  ++outerTouches;
  if (scratch.holds(place)) return Scalar::opaque(scratch.load(place, state.route), layout.numberType(leaf));
  Scalar value = Scalar::opaque(place.indexSources, layout.numberType(leaf));
  if (!place.isAnywhere) {
    const std::optional<std::size_t> slot = outside.slotAt(place, leaf);
    return slot ? loadSlot(*slot) : value;
  }
  // Each element is read only on some calls.
  const Sources touched = state.alwaysTouched;
  state.route.push_back({std::make_shared<Scalar>(Scalar::opaque(place.indexSources, kBool))});
  for (const std::size_t slot : possibleSlots(place, leaf)) value.sources |= dependencies(loadSlot(slot));
  state.route.pop_back();
  state.alwaysTouched = touched;
  return value;
}

void Memory::storeTo(const Place& place, QualType leaf, const Scalar& value) {
  if (place.object >= kFirstLocal) return storeLocal(place, leaf, value);
  if (place.object == kNowhere) return;
  ++outerTouches;
  if (scratch.holds(place)) return scratch.store(place, value, state.route);
  if (place.object >= kFirstConstant) trace.refuse("it writes to a constant; write to a copy of it");
  if (place.isAnywhere && isShared(dyn_cast_or_null<VarDecl>(outside.objects[place.object].root)))
    refuseAt(trace.describe(), kSharedBeyondRegion, outside.objects[place.object].root->getName());
  if (place.isAnywhere)
    trace.refuse("it writes to '{0}' at an index that is computed in the region; compute the index before "
                 "it, or work on a local copy",
                 outside.nameOf(place));
  if (const std::optional<std::size_t> slot = outside.slotAt(place, leaf)) storeSlot(*slot, value);
}

std::vector<std::size_t> Memory::possibleSlots(const Place& place, QualType leaf) {
  const std::int64_t size = layout.sizeOf(leaf);
  if (place.arrayBegin == place.arrayEnd ||
      place.arrayEnd - place.arrayBegin > static_cast<std::int64_t>(kMaxValues) * size)
    refuseAt(trace.describe(),
             "it reads '{0}' at an index that is computed in the region, so a model could not follow "
             "changes to it; make the table const, with any struct that leads to it, look the value up "
             "before the region, work on a local copy, or give a loop over it a fixed length",
             outside.nameOf(place));
  std::vector<std::size_t> slots;
  const OuterObject& object = outside.objects[place.object];
  const std::int64_t stride = layout.sizeOf(object.type);
  for (std::int64_t offset = place.arrayBegin; offset < place.arrayEnd; offset += size)
    if (layout.find(object.type, (offset % stride + stride) % stride,
                    [&](QualType type) { return layout.alike(type, leaf); }))
      slots.push_back(*outside.slotAt({.object = place.object, .offset = offset}, leaf));
  if (slots.empty())
    trace.refuse("it uses the bytes of '{0}' as another type; convert them before the region",
                 outside.nameOf(place));
  return slots;
}

bool Memory::overlaps(const Place& place, QualType leaf, std::int64_t offset, const Cell& cell) const {
  if (offset == kAnyOffset) return true;
  if (place.isAnywhere)
    return place.arrayBegin == place.arrayEnd || (offset >= place.arrayBegin && offset < place.arrayEnd);
  return offset < place.offset + layout.sizeOf(leaf) && place.offset < offset + layout.sizeOf(cell.type);
}

Scalar Memory::loadOwn(const Cells& cells, const Place& place, QualType leaf) const {
  const NumberType number = layout.numberType(leaf);
  if (const auto cell = cells.find(place.offset);
      !place.isAnywhere && cell != cells.end() && cell->second.value.type == number)
    return cell->second.value;
  Scalar value = Scalar::opaque(place.indexSources, number);
  trace.spend(cells.size() / 16);
  for (const auto& [offset, cell] : cells)
    if (overlaps(place, leaf, offset, cell)) value.sources |= dependencies(cell.value);
  if (!place.isAnywhere || !Layout::isAddress(leaf)) return value;

  // A pointer from a table leads where one of the table's pointers does.
  std::optional<Scalar> any;
  for (const auto& [offset, cell] : cells) {
    if (!overlaps(place, leaf, offset, cell) || cell.value.is(0)) continue;
    if (offset == kAnyOffset) return value;
    if (Layout::isAddress(cell.type) && context.hasSimilarType(cell.type, leaf))
      any = widen(any.value_or(cell.value), cell.value, place.indexSources);
  }
  return any.value_or(value);
}

void Memory::storeLocal(const Place& place, QualType leaf, const Scalar& value) {
  constexpr std::int64_t kLargestLeaf = 8;
  const auto shared = state.objects.find(place.object);
  if (shared != state.objects.end() && (place.isAnywhere || shared->second.use_count() > 1))
    trace.spend(shared->second->size() / 4);
  Cells& cells = state.changeCells(place.object);
  const unsigned version = ++*state.clock;
  if (place.isAnywhere) cells.try_emplace(kAnyOffset, Cell{.type = leaf});
  const auto first = place.isAnywhere ? cells.begin() : cells.upper_bound(place.offset - kLargestLeaf);
  const auto last = place.isAnywhere ? cells.end() : cells.lower_bound(place.offset + kLargestLeaf);
  Sources displaced;
  for (auto& [offset, cell] : llvm::make_range(first, last)) {
    if (!overlaps(place, leaf, offset, cell)) continue;
    // What a narrower write leaves of a wider value lives on in the blurred cell.
    if (offset == place.offset && layout.sizeOf(cell.type) > layout.sizeOf(leaf))
      displaced = dependencies(cell.value);
    cell.value =
        Scalar::opaque(dependencies(cell.value) | dependencies(value) | place.indexSources, cell.value.type);
    cell.version = version;
  }
  if (displaced.any())
    cells.try_emplace(kAnyOffset, Cell{.type = leaf, .version = version}).first->second.value.sources |=
        displaced;
  if (!place.isAnywhere) cells[place.offset] = {.value = value, .type = leaf, .version = version};
}

Scalar Memory::loadSlot(std::size_t number) {
  Slot& slot = outside.slots[number];
  const Cells& cells = state.cells(slot.object);
  const auto written = slot.isNullTest ? cells.end() : cells.find(slot.offset);
  const unsigned since = written == cells.end() ? 0 : written->second.earliestVersion;
  if (!slot.isNullTest) noteReadAfterWrites(number, since);
  if (written != cells.end() && !slot.readBack) slot.readBack = trace.describe();
  if (since != 0) return written->second.value;

  if (slot.reads.empty()) slot.firstRead = trace.describe();
  trace.spend(state.route.size() * slot.reads.size() / 64);
  addRoute(slot.reads, state.route);
  state.alwaysTouched.set(number);
  Scalar initial = outside.initialValue(number);
  if (written == cells.end()) return initial;
  return select(Scalar::opaque(written->second.writtenIf, kBool), written->second.value, initial);
}

void Memory::storeSlot(std::size_t number, const Scalar& value) {
  Slot& slot = outside.slots[number];
  if (slot.writes.empty()) {
    slot.firstWrite = trace.describe();
    slot.firstVersion = *state.clock + 1;
    writtenSlots.push_back(number);
  }
  addRoute(slot.writes, state.route);
  state.alwaysTouched.set(number);
  slot.lastVersion = ++*state.clock;
  state.changeCells(slot.object)[slot.offset] = {value, slot.type, slot.lastVersion, slot.lastVersion, {}};
}

void Memory::noteReadAfterWrites(std::size_t slot, unsigned since) {
  Sources& noted = notedPairs[slot];
  std::optional<Diagnostic> where;
  for (const std::size_t other : writtenSlots) {
    if (noted[other]) continue;
    const Slot& written = outside.slots[other];
    if (written.object == outside.slots[slot].object || written.lastVersion <= since ||
        !state.cells(written.object).contains(written.offset))
      continue;
    noted.set(other);
    if (!where) where = trace.describe();
    readsAfterWrites.push_back({slot, other, *where});
  }
}

Scalar Memory::member(Scalar pointer, std::int64_t offset) {
  return withPlaces(std::move(pointer), [&](Place& place) { place.offset += place.isAnywhere ? 0 : offset; });
}

Scalar Memory::decay(Scalar pointer, QualType array) const {
  return withPlaces(std::move(pointer), [&](Place& place) {
    if (place.isAnywhere || !array->isConstantArrayType()) return;
    place.arrayBegin = place.offset;
    place.arrayEnd = place.offset + layout.sizeOf(array);
  });
}

Scalar Memory::advance(Scalar pointer, const Scalar& elements, QualType element) {
  return withPlaces(std::move(pointer), [&](Place& place) {
    const bool isOuter = place.object < kFirstConstant;
    if (place.isAnywhere || !(isOuter ? elements.isExpressible() : elements.isConstant)) {
      place.isAnywhere = true;
      place.offset = 0;
      place.indexSources |= elements.sources;
    } else if (isOuter) {
      place = outside.advance(place, elements, element);
    } else {
      place.offset += elements.addend * layout.sizeOf(element);
    }
  });
}

Scalar Memory::cast(Scalar pointer, QualType from, QualType to) {
  for (Target& target : pointer.targets)
    if (target.place.object < kFirstConstant) target.place = outside.cast(target.place, from, to);
  return pointer;
}

Scalar Memory::isNonNull(const Scalar& pointer) {
  if (pointer.isConstant) return convert(pointer, kBool);
  if (pointer.targets.size() != 1 || pointer.targets[0].place.isAnywhere)
    trace.refuse("it tests a pointer whose target approxcc cannot tell; test it before the region");
  const Place& place = pointer.targets[0].place;
  const std::optional<std::size_t> test =
      place.object < kFirstConstant ? outside.nullTest(place) : std::nullopt;
  return test ? loadSlot(*test) : Scalar::constant(1, kBool);
}

Scalar Memory::distance(const Scalar& a, const Scalar& b) {
  if (a == nowhere() || b == nowhere()) return unknown(context.LongTy);
  if (a.targets.size() != 1 || b.targets.size() != 1 ||
      a.targets[0].place.object != b.targets[0].place.object)
    trace.refuse("it compares pointers whose distance approxcc cannot tell; use indices");
  const Place& x = a.targets[0].place;
  const Place& y = b.targets[0].place;
  if (x.isAnywhere || y.isAnywhere) return Scalar::opaque(x.indexSources | y.indexSources, kLong);
  return Scalar::constant(x.offset - y.offset, kLong);
}

} // namespace approxcc
