#include "analysis/call/state.h"

#include <algorithm>

namespace approxcc {
namespace {

std::size_t sharedTurns(const Route& a, const Route& b) {
  return std::ranges::mismatch(a, b).in1 - a.begin();
}

using MergeValues = llvm::function_ref<Scalar(const Scalar&, const Scalar&)>;

const Cell* find(const Cells& cells, std::int64_t offset) {
  auto found = cells.find(offset);
  if (found == cells.end()) found = cells.find(kAnyOffset);
  return found == cells.end() ? nullptr : &found->second;
}

/// Merges another state's memory into one, cell by cell, and returns whether that changed it. `control` decides between
/// the two states.
bool merge(PathState& into, const PathState& other, const Sources& control, MergeValues mergeValues) {
  bool changed = false;
  const auto mergeCell = [&](int object, std::int64_t offset, const Cells& ours, const Cells& theirs) {
    const Cell* a = find(ours, offset);
    const Cell* b = find(theirs, offset);
    Cell cell = ours.contains(offset) ? *a : *b;
    if (!a || !b) {
      // An uninitialised local may take any value, so it takes the other route's.
      cell.earliestVersion = 0;
      if (object < kFirstLocal) cell.writtenIf |= control;
      if (offset == kAnyOffset) cell.value.sources |= control;
    } else {
      cell.earliestVersion = std::min(a->earliestVersion, b->earliestVersion);
      cell.writtenIf = a->writtenIf | b->writtenIf;
      if (a->version != b->version) {
        const bool sameKind = a->value.type == b->value.type;
        cell.value = sameKind ? mergeValues(a->value, b->value)
                              : Scalar::opaque(control | dependencies(a->value) | dependencies(b->value),
                                               cell.value.type);
        cell.version = ++*into.clock;
        if (cell.earliestVersion == 0) cell.writtenIf |= control;
      }
    }
    changed |= !ours.contains(offset) || !(cell.value == a->value) || cell.writtenIf != a->writtenIf;
    return cell;
  };
  for (const auto& entry : other.objects) into.objects.try_emplace(entry.first, std::make_shared<Cells>());
  for (auto& [object, cells] : into.objects) {
    const Cells& theirs = other.cells(object);
    if (cells.get() == &theirs) continue;
    auto merged = std::make_shared<Cells>();
    for (const Cells* side : {static_cast<const Cells*>(cells.get()), &theirs})
      for (const auto& entry : *side)
        if (!merged->contains(entry.first))
          merged->emplace(entry.first, mergeCell(object, entry.first, *cells, theirs));
    cells = std::move(merged);
  }
  into.alwaysTouched &= other.alwaysTouched;
  return changed;
}

} // namespace

Scalar conditionOf(const Route& route, std::size_t firstTurn) {
  Scalar all = Scalar::constant(1, kBool);
  for (std::size_t i = firstTurn; i < route.size(); ++i)
    all = applyBinary("&&", all, route[i].taken ? *route[i].condition : applyUnary("!", *route[i].condition),
                      kBool);
  return all;
}

const Cells& PathState::cells(int object) const {
  static const Cells kNone;
  const auto found = objects.find(object);
  return found == objects.end() ? kNone : *found->second;
}

Cells& PathState::changeCells(int object) {
  std::shared_ptr<Cells>& cells = objects[object];
  if (!cells)
    cells = std::make_shared<Cells>();
  else if (cells.use_count() > 1)
    cells = std::make_shared<Cells>(*cells);
  return *cells;
}

std::size_t workToJoin(const PathState& a, const PathState& b) {
  if (!a.isReachable || !b.isReachable) return 0;
  std::size_t work = a.objects.size() / 8 + (a.route.size() + b.route.size()) / 8;
  for (const auto& [object, cells] : a.objects)
    if (const Cells& theirs = b.cells(object); cells.get() != &theirs)
      work += (cells->size() + theirs.size()) / 2;
  return work;
}

PathState join(PathState a, PathState b) {
  if (!a.isReachable) return b;
  if (!b.isReachable) return a;
  const std::size_t shared = sharedTurns(a.route, b.route);
  const Scalar viaA = conditionOf(a.route, shared);
  const Scalar viaB = conditionOf(b.route, shared);
  const Sources control = viaA.sources | viaB.sources;
  const Scalar chooser = viaA.term ? viaA : Scalar::opaque(control, kBool);
  merge(a, b, control, [&](const Scalar& x, const Scalar& y) { return select(chooser, x, y); });

  const bool twoSidesOfOneBranch = a.route.size() == shared + 1 && b.route.size() == shared + 1 &&
                                   a.route.back().condition == b.route.back().condition;
  a.route.resize(shared);
  if (!twoSidesOfOneBranch)
    a.route.push_back({std::make_shared<Scalar>(applyBinary("||", viaA, viaB, kBool))});
  return a;
}

bool widenHead(PathState& head, const PathState& next) {
  const Sources control = conditionOf(next.route, sharedTurns(head.route, next.route)).sources;
  return merge(head, next, control, [&](const Scalar& x, const Scalar& y) { return widen(x, y, control); });
}

} // namespace approxcc
