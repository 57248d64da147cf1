#include "analysis/routine/routine.h"

#include "analysis/routine/lowering.h"
#include "analysis/routine/pruning.h"
#include "ir/scalar.h"

namespace approxcc {
namespace routine {
namespace {

/// The calls that are left when all are inlined, as the copy's are.
double inlinedCalls(const Stmt* code, std::map<const FunctionDecl*, double>& known) {
  double calls = 0;
  forEachNode(code, [&](const Stmt* node) {
    const FunctionDecl* callee = calleeOf(node);
    if (!callee) return;
    if (known.try_emplace(callee).second) known[callee] = inlinedCalls(callee->getBody(), known);
    calls += 1 + known[callee];
  });
  return calls;
}

/// `__noinline__` may be all that lets nvcc finish.
void checkInlinedSize(const Subject& subject, const Executor& executor) {
  constexpr double kMostCalls = 2048;
  std::map<const FunctionDecl*, double> known;
  if (llvm::any_of(executor.callees,
                   [](const FunctionDecl* callee) { return callee->hasAttr<NoInlineAttr>(); }) &&
      inlinedCalls(subject.code, known) > kMostCalls)
    fail("its __noinline__ functions are too many to inline");
}

/// As generated code passes it.
Type carrierOf(ScalarType type) {
  if (type == ScalarType::Bool || type == ScalarType::Integer)
    return type == ScalarType::Bool ? Type::Bool : Type::Long;
  return isWide(type) ? Type::Double : Type::Float;
}

} // namespace

Node Lowering::run() {
  const Outside& outside = executor.memory.outside;
  const QualType resultType = subject.function->getReturnType();
  const bool returns = llvm::any_of(interface.outputs, std::mem_fn(&Output::isReturned)) ||
                       executor.firstReturn || subject.form == RegionForm::Function;
  frames.push_back(
      {.function = subject.function, .result = returns ? storage.allocate("result", resultType) : Address()});
  // The Executor copies these, so no expression is known to lead to them.
  std::map<std::size_t, Node> parameters;
  for (const auto& [number, slot] : llvm::enumerate(outside.slots)) {
    const OuterObject& object = outside.objectOf(number);
    if (subject.form != RegionForm::Function || !object.isVariable ||
        !isa_and_nonnull<ParmVarDecl>(object.root) || object.root->getDeclContext() != subject.function ||
        !object.root->getType()->isScalarType())
      continue;
    frame().variables[object.root] = storage.allocate(object.root->getNameAsString(), object.root->getType());
    if (!Layout::isAddress(slot.type))
      parameters[number] = storage.at(frame().variables[object.root], slot.type);
  }
  Node body = captured([&] { lower(subject.code); });
  body.kind = Kind::Scope;

  std::vector<Node> outputs;
  for (const auto& [index, output, place] : llvm::enumerate(interface.outputs, interface.outputPlaces)) {
    const auto* offset = std::get_if<std::int64_t>(&place);
    const Node given = offset ? storage.at(frame().result->plus(*offset),
                                           layout.find(resultType, *offset, Layout::isLeaf)->type)
                              : storage.atSlot(std::get<std::size_t>(place));
    const Type type = isWide(output.type) ? Type::Double : Type::Float;
    outputs.push_back({.kind = Kind::Output,
                       .type = type,
                       .children = {converted(given, type)},
                       .whole = static_cast<std::int64_t>(index)});
  }

  Node whole = block(storage.tables);
  llvm::append_range(whole.children, functions);
  for (const auto& [slot, target] :
       llvm::concat<std::pair<const std::size_t, Node>>(parameters, storage.slots)) {
    const auto input = llvm::find(interface.inputSlots, slot) - interface.inputSlots.begin();
    Node first{Kind::Unknown, target.type};
    if (input < std::ssize(interface.inputs))
      first = {.kind = Kind::Input, .type = carrierOf(interface.inputs[input].type), .whole = input};
    else if (target.kind == Kind::Element || !outside.slots[slot].writes.empty())
      first = constant(0, target.type);
    whole.children.push_back(assignment(target, first));
  }
  whole.children.push_back(std::move(body));
  llvm::append_range(whole.children, outputs);
  return whole;
}

} // namespace routine

void addRoutine(Region& region, const Subject& subject, const Executor& executor,
                const Interface& interface) {
  try {
    if (executor.block) fail("a whole block computes it");
    for (const Value& value :
         llvm::concat<const Value>(std::as_const(region.inputs), std::as_const(region.outputs)))
      if (value.type == ScalarType::Half || value.type == ScalarType::BFloat16)
        fail("it computes with 16-bit numbers");
    routine::checkInlinedSize(subject, executor);
    routine::Lowering lowering(subject, executor, interface);
    routine::Node whole = lowering.run();
    routine::prune(whole);
    routine::addDeclarations(whole, lowering.declarations());
    region.routine = std::make_shared<routine::Node>(std::move(whole));
  } catch (const Error& cause) {
    region.whyNoRoutine = cause.what();
  }
}

} // namespace approxcc
