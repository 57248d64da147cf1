#include "analysis/kernel/influence_walk.h"

namespace approxcc {

InfluenceWalk::InfluenceWalk(const MarkedSource& source, const FunctionSet& leadToRegions)
    : source(source), context(*source.parsed.context), leadToRegions(leadToRegions) {
  for (const auto& [index, region, subject] : llvm::enumerate(source.regions, source.subjects))
    if (replacesCalls(region)) regionAt[{subject.function, subject.code}] = index;
}

InfluenceTrace InfluenceWalk::run(const FunctionDecl* function) {
  std::vector<Influence> arguments;
  for (const ParmVarDecl* parameter : function->parameters())
    arguments.push_back(Influence::unknown(hashOf(parameter)));
  state.emplace();
  enter(nullptr, function, addressOf(outsideObject(hashOf(function))), arguments);
  return std::move(trace);
}

InfluenceTrace traceInfluence(const MarkedSource& source, const FunctionSet& leadToRegions,
                              const FunctionDecl* function) {
  return InfluenceWalk(source, leadToRegions).run(function);
}

void InfluenceWalk::merge(State& into, const State& other) {
  if (!into)
    into = other;
  else if (other)
    into->merge(*other);
}

void InfluenceWalk::statement(const Stmt* code) {
  if (!code) return;
  if (const auto* label = dyn_cast<SwitchCase>(code)) {
    merge(state, blocks.back().entered);
    return statement(label->getSubStmt());
  }
  // A `goto` is not followed, so its label starts from what is known of no variable.
  if (!state && isa<LabelStmt>(code)) state.emplace();
  if (!state && !isa<CompoundStmt>(code)) return;
  const auto region = regionAt.find({frames.back().function, code});
  if (state && region != regionAt.end())
    runRegion(region->second, code);
  else
    plainStatement(code);
}

void InfluenceWalk::plainStatement(const Stmt* code) {
  if (const auto* expression = dyn_cast<Expr>(code)) return void(evaluate(expression));
  if (const auto* choice = dyn_cast<IfStmt>(code)) return choose(choice);
  if (const auto* selection = dyn_cast<SwitchStmt>(code)) return select(selection);
  if (const std::optional<Loop> loop = asLoop(code)) return repeat(code, *loop);
  if (const auto* exit = dyn_cast<ReturnStmt>(code)) return leaveFunction(exit->getRetValue());
  if (isa<BreakStmt>(code)) return leaveBlock();
  if (isa<ContinueStmt>(code)) return skipRound();
  if (isa<GotoStmt>(code))
    for (Block& block : llvm::drop_begin(blocks, frames.back().firstBlock)) {
      noteExit(block, {});
      merge(block.left, state);
    }
  if (isa<DeclStmt>(code))
    for (const VarDecl* variable : variablesDeclaredBy(code)) declare(variable);
  else
    for (const Stmt* child : childrenOf(code)) statement(child);
}

void InfluenceWalk::declare(const VarDecl* variable) {
  if (!variable->hasLocalStorage() || isShared(variable)) return;
  bind(variable, initialValue(variable->getType(), variable->getInit()));
  if (const auto* decomposition = dyn_cast<DecompositionDecl>(variable))
    for (const BindingDecl* binding : decomposition->bindings())
      if (const VarDecl* holder = binding->getHoldingVar()) declare(holder);
}

void InfluenceWalk::bind(const VarDecl* variable, Influence value) {
  addresses[variable] =
      variable->getType()->isReferenceType() ? std::move(value) : temporary(std::move(value));
}

void InfluenceWalk::branch(const Influence& condition, llvm::function_ref<void()> whenTrue,
                           llvm::function_ref<void()> whenFalse) {
  State other = state;
  guards.push_back({condition.toHold, condition.toFail});
  whenTrue();
  std::swap(state, other);
  guards.back() = {condition.toFail, condition.toHold};
  whenFalse();
  guards.pop_back();
  merge(state, other);
}

std::optional<bool> InfluenceWalk::knownTruthOf(const Expr* condition) const {
  bool truth = true;
  if (condition && (condition->isValueDependent() || condition->HasSideEffects(context) ||
                    !condition->EvaluateAsBooleanCondition(truth, context)))
    return std::nullopt;
  return truth;
}

void InfluenceWalk::choose(const IfStmt* code) {
  statement(code->getInit());
  statement(code->getConditionVariableDeclStmt());
  if (code->isConsteval()) return statement(code->isNegatedConsteval() ? code->getThen() : code->getElse());
  if (const std::optional<bool> truth = knownTruthOf(code->getCond()))
    return statement(*truth ? code->getThen() : code->getElse());
  const Influence condition = read(code->getCond());
  const auto run = [&](const Stmt* side) {
    guards.back().isOneSided = !code->getElse() && !isa_and_nonnull<ContinueStmt>(lastIn(code->getThen()));
    statement(side);
  };
  branch(condition, [&] { run(code->getThen()); }, [&] { run(code->getElse()); });
}

void InfluenceWalk::select(const SwitchStmt* code) {
  statement(code->getInit());
  statement(code->getConditionVariableDeclStmt());
  const Ways ways = read(code->getCond()).ways();
  guards.push_back({ways, ways});
  blocks.push_back({.entered = std::exchange(state, {})});
  statement(code->getBody());
  merge(state, blocks.back().left);
  bool hasDefault = false;
  for (const SwitchCase* label = code->getSwitchCaseList(); label; label = label->getNextSwitchCase())
    hasDefault |= isa<DefaultStmt>(label);
  if (!hasDefault) merge(state, blocks.back().entered);
  blocks.pop_back();
  guards.pop_back();
}

/// The second round meets the first one's results, and the third lets them reach the exits.
std::size_t InfluenceWalk::roundsToRun() const {
  constexpr std::size_t kThoroughDepth = 3;
  const bool isInInnermostRegion =
      !openCalls.empty() && source.regions[trace.calls[openCalls.back().call].region].innerPragmas.empty();
  if (isInInnermostRegion || steps > kMostSteps) return 1;
  return blocks.size() <= kThoroughDepth && steps <= kThoroughSteps ? 3 : 2;
}

void InfluenceWalk::repeat(const Stmt* code, const Loop& loop) {
  for (const Stmt* part : loop.setup) {
    statement(part);
    for (const VarDecl* variable : variablesDeclaredBy(part)) {
      if (!variable->getType()->isIntegerType()) continue;
      // Two counters are not one index because both start at 0.
      Influence counter = load(name(variable), nullptr);
      counter.identity = hashOf(counter.identity, variable);
      counter.makeVarying();
      store(name(variable), counter, variable->getInit());
    }
  }
  const std::size_t firstCall = trace.calls.size();
  Block& block = blocks.emplace_back(
      Block{.loop = hashOf(code, steps), .firstObject = nextObject, .firstGuard = guards.size()});
  for (std::size_t round = 0; state && round < roundsToRun(); ++round) {
    // Only a round that follows others shows what the exits depend on.
    block.exits = {};
    if (!loop.testsLast) test(loop);
    statement(loop.element);
    statement(loop.body);
    merge(state, std::exchange(block.continued, {}));
    block.notSkipped = {};
    statement(loop.increment);
    if (loop.testsLast) test(loop);
  }
  if (!loop.testsLast) test(loop);
  if (state) checkExits(block, firstCall, code);
  state = std::move(block.left);
  blocks.pop_back();
}

void InfluenceWalk::test(const Loop& loop) {
  statement(loop.conditionVariable);
  const std::optional<bool> truth = knownTruthOf(loop.condition);
  if (!state || truth == true) return;
  const Influence condition = read(loop.condition);
  noteExit(blocks.back(), condition.toFail);
  merge(blocks.back().left, state);
  if (truth) state.reset();
}

Ways InfluenceWalk::guardsFrom(std::size_t first) const {
  Ways ways;
  for (const Guard& guard : llvm::drop_begin(guards, first)) ways = both(ways, guard.taken);
  return ways;
}

void InfluenceWalk::noteExit(Block& block, const Ways& condition) const {
  if (block.loop != 0)
    block.exits = either(block.exits, both(condition, both(block.notSkipped, guardsFrom(block.firstGuard))));
}

void InfluenceWalk::leaveBlock() {
  noteExit(blocks.back(), {});
  merge(blocks.back().left, std::exchange(state, {}));
}

void InfluenceWalk::skipRound() {
  Block& block = *llvm::find_if(llvm::reverse(blocks), [](const Block& each) { return each.loop != 0; });
  Ways avoided;
  for (const Guard& guard : llvm::drop_begin(guards, block.firstGuard))
    avoided = either(avoided, guard.avoided);
  block.notSkipped = both(block.notSkipped, avoided);
  merge(block.continued, std::exchange(state, {}));
}

void InfluenceWalk::leaveFunction(const Expr* result) {
  Frame& frame = frames.back();
  Influence value;
  if (result)
    value = frame.function->getReturnType()->isReferenceType() ? evaluate(result)
                                                               : readChosen(result, frame.firstGuard);
  for (const OpenCall& open : openCalls) {
    if (open.frame != frames.size()) continue;
    markOutputs(open);
    markOutput(value, open.call, 0);
  }
  frame.result = join(std::move(frame.result), value);
  for (Block& block : llvm::drop_begin(blocks, frame.firstBlock)) noteExit(block, {});
  merge(frame.returned, std::exchange(state, {}));
}

} // namespace approxcc
