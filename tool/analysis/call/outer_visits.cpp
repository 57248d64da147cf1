#include "analysis/call/outer_visits.h"

namespace approxcc {
namespace {

// These bound the memory. A region beyond them has no routine.
constexpr std::size_t kMostVisits = 4096;
constexpr std::size_t kMostPaths = 20'000;

} // namespace

void OuterVisits::enter(const Expr* call) {
  const auto [entry, isNew] = paths.try_emplace({path, call}, static_cast<Path>(callers.size()));
  if (isNew) callers.push_back(path);
  path = entry->second;
}

void OuterVisits::enterLoop(const Stmt* body) {
  loops.push_back(body);
  turns.push_back(0);
}

void OuterVisits::leaveLoop(bool isUnrolled) {
  if (!isUnrolled) summarised.insert(loops.back());
  loops.pop_back();
  turns.pop_back();
}

void OuterVisits::markParticular() {
  for (Path each = path; particular.insert(each).second;) each = callers[each];
}

void OuterVisits::noteCallee(const Expr* call, const FunctionDecl* function) {
  markParticular();
  const FunctionDecl*& known = pointedCallees.try_emplace({path, call}, function).first->second;
  if (known != function) known = nullptr;
}

const FunctionDecl* OuterVisits::pointedCallee(Path of, const Expr* call) const {
  const auto found = pointedCallees.find({of, call});
  return found == pointedCallees.end() ? nullptr : found->second;
}

void OuterVisits::note(const Expr* expression, const std::vector<Target>& targets) {
  markParticular();
  if (static_cast<std::size_t>(path) > kMostPaths) return;
  Visits& seen = visits[{path, expression}];
  const Place& place = targets.front().place;
  const Spot spot{place.object, place.offset};
  if (seen.byTurns.empty()) seen.loops = loops;
  seen.varies |= targets.size() > 1 || place.isAnywhere ||
                 (!seen.byTurns.empty() && seen.byTurns.begin()->second != spot);
  seen.isComplete &=
      targets.size() == 1 && !place.isAnywhere && seen.byTurns.size() < kMostVisits && seen.loops == loops;
  if (seen.isComplete || seen.byTurns.empty()) seen.byTurns.emplace(turns, spot);
}

OuterVisits::Path OuterVisits::callee(Path caller, const Expr* call) const {
  const auto found = paths.find({caller, call});
  return found == paths.end() ? kNeverCalled : found->second;
}

const OuterVisits::Visits* OuterVisits::find(Path of, const Expr* expression) const {
  const auto found = visits.find({of, expression});
  return found == visits.end() ? nullptr : &found->second;
}

std::set<int> OuterVisits::indexedObjects() const {
  std::set<int> objects;
  for (const Visits& seen : llvm::make_second_range(visits))
    if (seen.varies)
      for (const Spot& spot : llvm::make_second_range(seen.byTurns)) objects.insert(spot.first);
  return objects;
}

} // namespace approxcc
