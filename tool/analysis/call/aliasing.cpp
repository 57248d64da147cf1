#include "analysis/call/interface.h"

#include "analysis/call/variables.h"

namespace approxcc {
namespace {

constexpr std::size_t kMaxComparisons = 64;
/// More pairs between two arrays are compared as one range of distances.
constexpr std::size_t kMaxSinglePairs = 4;

using SlotPair = std::pair<std::size_t, std::size_t>;

/// The arguments of each `apart` that together tell all the pairs apart.
std::vector<std::string> comparisonsOf(const std::vector<SlotPair>& pairs, const Executor& executor) {
  const Outside& outside = executor.memory.outside;
  const auto groupOf = [&](SlotPair pair) {
    const Slot& a = outside.slots[pair.first];
    const Slot& b = outside.slots[pair.second];
    return std::tuple(a.object, b.object, executor.layout.sizeOf(a.type), executor.layout.sizeOf(b.type));
  };
  const auto distanceOf = [&](SlotPair pair) {
    return outside.slots[pair.first].offset - outside.slots[pair.second].offset;
  };
  const auto spelt = [&](SlotPair pair) {
    return outside.slots[pair.first].term.code.text + ", " + outside.slots[pair.second].term.code.text;
  };
  std::map<decltype(groupOf({})), std::vector<SlotPair>> groups;
  for (const SlotPair& pair : pairs) groups[groupOf(pair)].push_back(pair);

  std::vector<std::string> comparisons;
  for (const SlotPair& pair : pairs) {
    const std::vector<SlotPair>& group = groups.at(groupOf(pair));
    if (group.size() <= kMaxSinglePairs) {
      comparisons.push_back(spelt(pair));
    } else if (pair == group.front()) {
      const auto [least, most] = std::ranges::minmax(group, {}, distanceOf);
      comparisons.push_back(spelt(least) + ", " + spelt(most));
    }
  }
  return comparisons;
}

/// Whether no store through a pointer can reach it.
bool isOutOfReach(const Subject& subject, const OuterObject& object) {
  if (!object.isVariable) return false;
  const auto* variable = dyn_cast_or_null<VarDecl>(object.root);
  if (!variable || variable->hasAttr<CUDAConstantAttr>() || variable->getType().isConstQualified())
    return true;
  return isAutomatic(variable) && !addressEscapes(subject, variable);
}

bool mayAlias(const Subject& subject, const Executor& executor, std::size_t first, std::size_t second) {
  const Outside& outside = executor.memory.outside;
  const Slot& a = outside.slots[first];
  const Slot& b = outside.slots[second];
  const OuterObject& x = outside.objectOf(first);
  const OuterObject& y = outside.objectOf(second);
  if (x.origin == y.origin && (x.isCast || y.isCast)) return true;
  if (a.field && b.field && a.field != b.field) return false;
  if (x.origin == y.origin) return true;
  const NumberType p = executor.layout.numberType(a.type);
  const NumberType q = executor.layout.numberType(b.type);
  const bool typesMayMeet =
      p.bits == q.bits && p.isReal == q.isReal && Layout::isAddress(a.type) == Layout::isAddress(b.type);
  if (!typesMayMeet || x.isRestrict || y.isRestrict || (x.isVariable && y.isVariable)) return false;
  return !isOutOfReach(subject, x) && !isOutOfReach(subject, y);
}

} // namespace

std::vector<std::string> checkAliasing(const Subject& subject, Executor& executor, const Sources& readable,
                                       const Sources& needed, const std::vector<std::size_t>& storeOrder) {
  const Outside& outside = executor.memory.outside;
  // An address that is computed from memory on some calls only cannot be computed on all.
  const auto hasSafeAddress = [&](std::size_t slot) {
    return (outside.objectOf(slot).addressSources & ~readable).none();
  };
  std::vector<SlotPair> pairs;
  const auto refuseRead = [&](const ReadAfterWrite& access) {
    const OuterObject& source = outside.objectOf(access.read);
    const OuterObject& target = outside.objectOf(access.written);
    const bool areTwoPointers = source.origin != target.origin && !source.isVariable && !target.isVariable;
    executor.trace.attempt([&] {
      refuseAt(
          access.where,
          "it reads '{0}' after writing '{1}', and the two may alias; read all values before writing any{2}",
          outside.nameOf(access.read), outside.nameOf(access.written),
          areTwoPointers ? ", or declare the pointers __restrict__" : "");
    });
  };
  const ReadAfterWrite* last = nullptr;
  for (const ReadAfterWrite& access : executor.memory.readsAfterWrites) {
    if ((!needed[access.read] && outside.slots[access.read].writes.empty()) ||
        !mayAlias(subject, executor, access.read, access.written))
      continue;
    if (hasSafeAddress(access.read) && hasSafeAddress(access.written))
      pairs.emplace_back(access.read, access.written);
    else
      refuseRead(access);
    last = &access;
  }
  if (comparisonsOf(pairs, executor).size() > kMaxComparisons) {
    refuseRead(*last);
    return {};
  }

  const auto refuseOrder = [&](SlotPair pair) {
    executor.trace.attempt([&] {
      refuseAt(
          outside.slots[pair.second].firstWrite,
          "it writes '{0}' and '{1}' in an order that matters if they alias; write each once, at the end",
          outside.nameOf(pair.first), outside.nameOf(pair.second));
    });
  };
  for (const auto& [position, later] : llvm::enumerate(storeOrder)) {
    const Slot& slot = outside.slots[later];
    const unsigned certain = executor.memory.state.cells(slot.object).at(slot.offset).earliestVersion;
    for (const std::size_t earlier : llvm::ArrayRef(storeOrder).take_front(position)) {
      const bool isInOrder =
          outside.slots[earlier].lastVersion < (certain != 0 ? certain : slot.firstVersion);
      if (isInOrder || outside.slots[earlier].object == slot.object ||
          !mayAlias(subject, executor, earlier, later))
        continue;
      if (hasSafeAddress(earlier) && hasSafeAddress(later))
        pairs.emplace_back(earlier, later);
      else
        refuseOrder({earlier, later});
    }
  }
  std::vector<std::string> comparisons = comparisonsOf(pairs, executor);
  if (comparisons.size() > kMaxComparisons) refuseOrder(pairs.back());
  return comparisons;
}

} // namespace approxcc
