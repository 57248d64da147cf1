#include "analysis/kernel/item_walk.h"

#include "analysis/kernel/source_text.h"

#include <llvm/Support/SaveAndRestore.h>

namespace approxcc {

ItemTrace traceItem(const MarkedSource& source, const FunctionDecl* kernel, GridStrideLoops loops) {
  Assigned assigned;
  while (true) {
    const std::size_t known = assigned.size();
    ItemTrace trace = ItemWalk(source, assigned).run(kernel, loops);
    if (assigned.size() == known) return trace;
  }
}

ItemWalk::ItemWalk(const MarkedSource& source, Assigned& assigned)
    : parsed(source.parsed), context(*parsed.context), assigned(assigned) {
  for (const auto& [index, region] : llvm::enumerate(source.regions))
    if (!region.refusal && region.kind == RegionKind::Call) regionAt[source.subjects[index].code] = index;
}

ItemTrace ItemWalk::run(const FunctionDecl* kernel, GridStrideLoops loops) {
  frames.push_back({.function = kernel, .calledAt = kernel->getLocation()});
  for (const ParmVarDecl* parameter : kernel->parameters()) {
    Known value = argumentValue(parameter->getNameAsString(), parameter->getType());
    value.place.isRestrict = parameter->getType().isRestrictQualified();
    bind(parameter, value);
  }
  if (loops == GridStrideLoops::Kept) {
    statement(kernel->getBody());
  } else {
    spreadBody({kernel->getBody()});
    checkSpreadLoops();
  }
  return std::move(trace);
}

SourceLocation ItemWalk::inUsersCode(SourceLocation location) const {
  return location.isValid() && !isInLibrary(parsed.sources(), location) ? location : frames.back().calledAt;
}

void ItemWalk::refuse(SourceLocation location, const std::string& message) const {
  obstruct(parsed, inUsersCode(location), "{0}", message);
}

void ItemWalk::check(SourceLocation location, llvm::ArrayRef<Finding> findings) const {
  using enum Effect;
  // None of these makes threads work together. Those that touch memory become accesses of the trace.
  static const EffectPolicy kPolicy{EffectPolicy::Analysis::Kernel,
                                    {WritesArgument, ThreadIndex, Atomic, Print, Assertion, Trap, RandomState,
                                     TextureRead, HintedStore, Lambda, StaticConstant}};
  if (const std::optional<std::string> objection = kPolicy.objectionTo(findings))
    refuse(location, *objection);
}

void ItemWalk::statement(const Stmt* code) {
  if (!code) return;
  const auto region = regionAt.find(code);
  if (region != regionAt.end()) {
    trace.regions.push_back({.region = region->second, .times = times});
    for (const auto& [access, branches] : llvm::enumerate(bypassed))
      if (branches == 0) trace.regions.back().accessesBefore.push_back(access);
    noteWork(code->getBeginLoc(), "a region");
  }
  if (!isa<Expr>(code)) check(code->getBeginLoc(), effectOf(code, frames.back().function));
  if (const auto* expression = dyn_cast<Expr>(code)) {
    discarded = expression->IgnoreImplicit()->IgnoreParenCasts();
    evaluate(expression);
  } else if (isa<DeclStmt>(code)) {
    for (const VarDecl* variable : variablesDeclaredBy(code)) declare(variable);
  } else if (const auto* choice = dyn_cast<IfStmt>(code)) {
    ifStatement(choice);
  } else if (const auto* cases = dyn_cast<SwitchStmt>(code)) {
    switchStatement(cases);
  } else if (isLoop(code)) {
    loop(code);
  } else if (isa<ReturnStmt, BreakStmt, ContinueStmt>(code)) {
    jump(code);
  } else if (const auto* instructions = dyn_cast<GCCAsmStmt>(code)) {
    assembly(instructions);
  } else if (isa<CompoundStmt, AttributedStmt, SwitchCase, LabelStmt, NullStmt>(code)) {
    for (const Stmt* child : code->children()) statement(child);
  } else {
    refuse(code->getBeginLoc(), "this statement cannot be followed");
  }
  isAfterRegion |= region != regionAt.end();
}

void ItemWalk::setBypassed(std::size_t begin, std::size_t end, int change) {
  // In a loop, one round can take one branch and the next another.
  for (std::size_t access = begin; access < end && loopDepth == 0; ++access) bypassed[access] += change;
}

void ItemWalk::ifStatement(const IfStmt* code) {
  statement(code->getInit());
  statement(code->getConditionVariableDeclStmt());
  if (const std::optional<const Stmt*> taken = code->getNondiscardedCase(context)) return statement(*taken);
  const auto endsItem = [&](const Stmt* side) {
    return frames.size() == 1 && frames.back().breakables == 0 &&
           isa_and_nonnull<ReturnStmt, ContinueStmt>(lastIn(side));
  };
  branch(evaluate(code->getCond()), [&] {
    const std::size_t first = bypassed.size();
    statement(code->getThen());
    const std::size_t second = bypassed.size();
    setBypassed(first, second, 1);
    statement(code->getElse());
    if (!endsItem(code->getThen())) setBypassed(first, second, -1);
    if (endsItem(code->getElse())) setBypassed(second, bypassed.size(), 1);
  });
}

void ItemWalk::switchStatement(const SwitchStmt* code) {
  statement(code->getInit());
  statement(code->getConditionVariableDeclStmt());
  ++frames.back().breakables;
  branch(evaluate(code->getCond()), [&] {
    const auto* block = dyn_cast<CompoundStmt>(code->getBody());
    if (!block || regionAt.contains(block)) return statement(code->getBody());
    const std::size_t first = bypassed.size();
    std::size_t left = first;
    for (const Stmt* part : block->body()) {
      statement(part);
      if (isa_and_nonnull<BreakStmt, ReturnStmt>(lastIn(part)))
        setBypassed(std::exchange(left, bypassed.size()), bypassed.size(), 1);
    }
    setBypassed(first, left, -1);
  });
  --frames.back().breakables;
}

void ItemWalk::declare(const VarDecl* variable) {
  check(variable->getLocation(), effectsOfDeclaring(variable));
  if (!variable->hasLocalStorage() || variable->isConstexpr()) return;
  bind(variable, variable->hasInit() ? evaluate(variable->getInit()) : Known());
  if (const auto* decomposed = dyn_cast<DecompositionDecl>(variable))
    for (const BindingDecl* binding : decomposed->bindings())
      if (const VarDecl* holder = binding->getHoldingVar()) declare(holder);
}

void ItemWalk::bind(const VarDecl* variable, const Known& value) {
  variables[variable] = {.value = value, .depth = trace.loops.size(), .axes = collectedAxes.value_or(0)};
  declared.push_back(variable);
}

void ItemWalk::branch(const Known& condition, llvm::function_ref<void()> walk) {
  // In a loop, a region that comes later in the source may have run already.
  const llvm::SaveAndRestore steering(isSteered,
                                      isSteered || (!condition.isFixed && (isAfterRegion || loopDepth > 0)));
  walk();
}

void ItemWalk::jump(const Stmt* code) {
  const auto* exit = dyn_cast<ReturnStmt>(code);
  if (exit && exit->getRetValue()) {
    Known result = evaluate(exit->getRetValue());
    frames.back().results.push_back(std::move(result));
  }
  frames.back().isSteered |= isSteered;
  const bool endsLoop = exit || (isa<BreakStmt>(code) && frames.back().breakables == 0);
  if (frames.size() == 1 && !trace.loops.empty() && endsLoop)
    keepLoops(code->getBeginLoc(), "the grid-stride loop can end early");
}

void ItemWalk::assembly(const GCCAsmStmt* code) {
  for (const Expr* input : code->inputs()) input->isGLValue() ? read(input) : evaluate(input);
  for (const Expr* output : code->outputs()) {
    const Address place = evaluate(output).place;
    load(place, output->getType(), code->getBeginLoc());
    store(place, output->getType(), code->getBeginLoc());
  }
}

} // namespace approxcc
