#include "analysis/call/interface.h"

#include "analysis/call/variables.h"

namespace approxcc {
namespace {

constexpr std::size_t kMaxComparisons = 64;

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

std::vector<std::pair<std::size_t, std::size_t>> checkAliasing(const Subject& subject,
                                                               const Executor& executor,
                                                               const Sources& needed,
                                                               const std::vector<std::size_t>& storeOrder) {
  const Outside& outside = executor.memory.outside;
  // An address that is computed from memory on some calls only cannot be computed on all.
  const auto hasSafeAddress = [&](std::size_t slot) {
    return (outside.objectOf(slot).addressSources & ~executor.memory.state.alwaysTouched).none();
  };
  std::vector<std::pair<std::size_t, std::size_t>> comparisons;
  for (const auto& [read, written, where] : executor.memory.readsAfterWrites) {
    if ((!needed[read] && outside.slots[read].writes.empty()) || !mayAlias(subject, executor, read, written))
      continue;
    const OuterObject& source = outside.objectOf(read);
    const OuterObject& target = outside.objectOf(written);
    const bool areTwoPointers = source.origin != target.origin && !source.isVariable && !target.isVariable;
    const bool isUnlikely =
        (outside.slots[read].field || source.isVariable) && source.origin != target.origin;
    if (!isUnlikely || !hasSafeAddress(read) || !hasSafeAddress(written) ||
        comparisons.size() == kMaxComparisons)
      refuseAt(
          where,
          "it reads '{0}' after writing '{1}', and the two may alias; read all values before writing any{2}",
          outside.nameOf(read), outside.nameOf(written),
          areTwoPointers ? ", or declare the pointers __restrict__" : "");
    comparisons.emplace_back(read, written);
  }
  for (const auto& [position, later] : llvm::enumerate(storeOrder)) {
    const Slot& slot = outside.slots[later];
    const unsigned certain = executor.memory.state.cells(slot.object).at(slot.offset).earliestVersion;
    for (const std::size_t earlier : llvm::ArrayRef(storeOrder).take_front(position)) {
      const bool isInOrder =
          outside.slots[earlier].lastVersion < (certain != 0 ? certain : slot.firstVersion);
      if (isInOrder || outside.slots[earlier].object == slot.object ||
          !mayAlias(subject, executor, earlier, later))
        continue;
      if (!hasSafeAddress(earlier) || !hasSafeAddress(later) || comparisons.size() == kMaxComparisons)
        refuseAt(
            slot.firstWrite,
            "it writes '{0}' and '{1}' in an order that matters if they alias; write each once, at the end",
            outside.nameOf(earlier), outside.nameOf(later));
      comparisons.emplace_back(earlier, later);
    }
  }
  return comparisons;
}

} // namespace approxcc
