#include "analysis/block/block_region.h"

#include "analysis/block/uniformity.h"
#include "analysis/call/variables.h"

namespace approxcc {
namespace {

constexpr const char* kFirstThread = "threadIdx.x == 0 && threadIdx.y == 0 && threadIdx.z == 0";

/// Whether it is of a form that can hold in one thread alone. Generated code counts them.
bool maySingleOut(const Conjunct& condition) {
  return condition.formula.isEmpty() ||
         llvm::is_contained({formula::kEqual, formula::kNot}, condition.formula.steps.back().operation);
}

struct BlockCheck {
  const Subject& subject;
  Executor& executor;
  const Interface& interface;
  const Outside& outside = executor.memory.outside;
  const Sources& ofThread = outside.threadSources();
  BlockSite site;
  std::set<const ValueDecl*> leftVarying;

  [[nodiscard]] bool isLocal(std::size_t slot) const {
    const OuterObject& object = outside.objectOf(slot);
    return object.isVariable && (!object.root || isAutomatic(object.root));
  }

  void checkAccess(std::size_t number) const {
    const Slot& slot = outside.slots[number];
    const OuterObject& object = outside.objectOf(number);
    if (isLocal(number) || slot.isNullTest) return;
    const bool isOwn = (object.addressSources & ofThread).any();
    if (!slot.writes.empty() && (isOwn || slot.readBack) && isShared(dyn_cast_or_null<VarDecl>(object.root)))
      refuseAt(slot.firstWrite, kSharedBeyondRegion, object.root->getName());
    if (isOwn && slot.writes.empty())
      refuseAt(slot.firstRead,
               "each of its threads reads its own '{0}', and a block's region has the same inputs in all; "
               "annotate the work of one thread, between two barriers",
               outside.nameOf(number));
    if (isOwn)
      refuseAt(slot.firstWrite,
               "each of its threads writes its own '{0}', and a block's region has one result; "
               "annotate the work of one thread, between two barriers",
               outside.nameOf(number));
    if (slot.readBack)
      refuseAt(*slot.readBack, "its threads may pass values through '{0}'; use shared memory for that",
               outside.nameOf(number));
  }

  void addOutput(std::size_t index) {
    const auto& [value, isMade] = interface.outputValues[index];
    const auto* slot = std::get_if<std::size_t>(&interface.outputPlaces[index]);
    const Diagnostic where = slot ? outside.slots[*slot].firstWrite : executor.trace.describe();
    const std::string& name = interface.outputs[index].name;
    std::vector<Conjunct> tests =
        interface.outputs[index].condition.empty() ? std::vector<Conjunct>() : conjunctsOf(isMade);
    std::erase_if(tests, [&](const Conjunct& test) { return (test.sources & ofThread).none(); });
    if (tests.empty() && (dependencies(value) & ofThread).none()) {
      site.allKeep = true;
      return;
    }
    const auto isKnownAtStart = [&](const Conjunct& test) {
      return llvm::all_of(llvm::seq(outside.slots.size()),
                          [&](std::size_t other) { return !test.sources[other] || isLocal(other); });
    };
    if (llvm::none_of(tests, maySingleOut) || !llvm::all_of(tests, isKnownAtStart))
      refuseAt(where,
               "its threads leave different values in '{0}'; extend the region to where one thread stores "
               "the result",
               name);
    const std::string keeper = llvm::join(
        llvm::map_range(tests, [](const Conjunct& test) { return "(" + test.code + ")"; }), " && ");
    if (!site.keeper.empty() && site.keeper != keeper)
      refuseAt(where,
               "another thread stores '{0}' than stores its other results; let one thread store them all",
               name);
    site.keeper = keeper;
    if (slot && isLocal(*slot)) leftVarying.insert(outside.objectOf(*slot).root);
  }

  void checkUniform(std::size_t number, Uniformity& uniformity) const {
    const OuterObject& object = outside.objectOf(number);
    const bool isIndex = object.isVariable && !object.root;
    if (!isIndex && uniformity.mayVary(object.root))
      refuseAt(outside.slots[number].firstRead,
               "'{0}' may differ between its threads, and a block's region has the same inputs "
               "in all; compute that in the region, or annotate the work of one thread, between two barriers",
               outside.nameOf(number));
  }
};

} // namespace

std::vector<std::string> readShape(Executor& executor) {
  std::vector<std::string> shape;
  for (const char axis : {'x', 'y', 'z'}) {
    const std::string size = text("blockDim.{0}", axis), index = text("threadIdx.{0}", axis);
    const auto tells = [&](const Slot& slot) {
      return slot.term.code.text == size || slot.term.code.text == index;
    };
    if (axis == 'x' || llvm::any_of(executor.memory.outside.slots, tells))
      executor.memory.scratch.share(executor.readThreadIndex(size).sources);
    else
      shape.push_back(size + " == 1");
  }
  return shape;
}

BlockSite blockSiteOf(const Subject& subject, const CallSites& sites, Executor& executor,
                      const Interface& interface) {
  Trace& trace = executor.trace;
  BlockCheck check{subject, executor, interface};
  const auto slots = llvm::seq(check.outside.slots.size());
  for (const std::size_t slot : slots) trace.attempt([&] { check.checkAccess(slot); });
  for (const std::size_t index : llvm::seq(interface.outputs.size()))
    trace.attempt([&] { check.addOutput(index); });
  for (const Copy& copy : interface.copies)
    for (const std::size_t slot : slots)
      if (check.isLocal(slot) && check.outside.nameOf(slot) == copy.name)
        check.leftVarying.insert(check.outside.objectOf(slot).root);
  // Where the region cannot run twice, nothing that it leaves comes back to it.
  if (!mayRepeat(subject)) check.leftVarying.clear();

  Sources needed = interface.helpers;
  for (const std::size_t slot : interface.inputSlots) needed.set(slot);
  if (executor.gate) needed |= executor.gate->sources;
  Uniformity uniformity(subject, sites, check.leftVarying);
  for (const std::size_t slot : slots)
    if (needed[slot]) trace.attempt([&] { check.checkUniform(slot, uniformity); });

  trace.attempt([&] {
    if (!executor.gate)
      trace.refuse(
          "whether its threads meet at a barrier is decided in it; start the region with __syncthreads()");
    check.site.gate = executor.gate->isConstant ? "true" : executor.gate->spelt().code.text;
  });
  if (check.site.keeper.empty()) check.site.keeper = kFirstThread;
  return std::move(check.site);
}

} // namespace approxcc
