#include "analysis/call/scratch.h"

namespace approxcc {

namespace {

bool isSetOn(const std::vector<Route>& stores, const Route& route) {
  return llvm::any_of(stores, [&](const Route& turns) {
    return llvm::all_of(turns, [&](const Turn& turn) { return llvm::is_contained(route, turn); });
  });
}

} // namespace

Scalar Scratch::allocate(const VarDecl* variable) {
  // Arrays of no stated size all start at one address.
  const auto known = llvm::find_if(variables, [&](const auto& other) {
    return variable->hasExternalStorage() && other.second.declaration->hasExternalStorage();
  });
  const int object =
      known == variables.end() ? kFirstScratch + static_cast<int>(variables.size()) : known->first;
  variables.try_emplace(object, Variable{variable});
  return Scalar::pointer({.object = object});
}

bool Scratch::holds(const Scalar& pointer) const {
  return !pointer.targets.empty() &&
         llvm::all_of(pointer.targets, [&](const Target& target) { return holds(target.place); });
}

Sources Scratch::load(const Place& place, const Route& route) const {
  const Variable& variable = variables.at(place.object);
  if (!isSetOn(variable.setOn, route))
    trace.refuse(
        "it may read what was left in '{0}' before the region; set that first in the region, on every path",
        variable.declaration->getName());
  return sources | place.indexSources;
}

void Scratch::store(const Place& place, const Scalar& value, const Route& route) {
  if (std::vector<Route>& stores = variables.at(place.object).setOn; !isSetOn(stores, route))
    llvm::copy_if(route, std::back_inserter(stores.emplace_back()), [&](const Turn& turn) {
      return turn.condition->sources.any() && (turn.condition->sources & outside.threadSources()).none();
    });
  share(dependencies(value) | place.indexSources | conditionOf(route).sources);
}

Sources Scratch::share(const Sources& value) { return sources |= value & ~outside.threadSources(); }

} // namespace approxcc
