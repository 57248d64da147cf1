#include "analysis/kernel/item_walk.h"

#include <llvm/Support/SaveAndRestore.h>

namespace approxcc {
namespace {

/// For the cost estimate, where a loop's length is not a constant.
constexpr double kAssumedRounds = 32;

/// A loop that reads `counter < bound` or `<=`, and ends each round by adding `step`.
struct LoopHeader {
  const VarDecl* counter = nullptr;
  const Stmt* init = nullptr;
  const Expr* bound = nullptr;
  bool isInclusive = false;
  /// Null for `++`.
  const Expr* step = nullptr;
  /// Without the step, in a `while`.
  std::vector<const Stmt*> body;
};

bool readStep(const Stmt* code, LoopHeader& header) {
  if (const auto* increment = dyn_cast_or_null<UnaryOperator>(code))
    return increment->isIncrementOp() && variableNamedBy(increment->getSubExpr()) == header.counter;
  const auto* assignment = dyn_cast_or_null<BinaryOperator>(code);
  if (!assignment || variableNamedBy(assignment->getLHS()) != header.counter) return false;
  header.step = assignment->getRHS();
  if (assignment->getOpcode() == BO_AddAssign) return true;
  const auto* sum = dyn_cast<BinaryOperator>(header.step->IgnoreParenImpCasts());
  if (assignment->getOpcode() != BO_Assign || !sum || sum->getOpcode() != BO_Add) return false;
  header.step = sum->getRHS();
  return variableNamedBy(sum->getLHS()) == header.counter;
}

std::optional<LoopHeader> headerOf(const ASTContext& context, const Stmt* code) {
  LoopHeader header;
  const Expr* condition = nullptr;
  const Stmt* step = nullptr;
  if (const auto* loop = dyn_cast<ForStmt>(code)) {
    header.init = loop->getInit();
    header.body = {loop->getBody()};
    condition = loop->getCond();
    step = loop->getInc();
  } else if (const auto* plain = dyn_cast<WhileStmt>(code)) {
    const auto* block = dyn_cast<CompoundStmt>(plain->getBody());
    if (!block || block->body_empty()) return std::nullopt;
    header.body.assign(block->body_begin(), block->body_end() - 1);
    condition = plain->getCond();
    step = block->body_back();
  }
  const auto* test = condition ? dyn_cast<BinaryOperator>(condition->IgnoreParenImpCasts()) : nullptr;
  if (!test || !test->isRelationalOp()) return std::nullopt;
  const bool isMirrored = test->getOpcode() == BO_GT || test->getOpcode() == BO_GE;
  header.counter = variableNamedBy(isMirrored ? test->getRHS() : test->getLHS());
  header.bound = isMirrored ? test->getLHS() : test->getRHS();
  header.isInclusive = test->getOpcode() == BO_LE || test->getOpcode() == BO_GE;
  const bool isCounter = header.counter && header.counter->isLocalVarDecl() &&
                         header.counter->hasLocalStorage() && header.counter->getType()->isIntegerType() &&
                         context.getIntWidth(header.counter->getType()) >= context.getIntWidth(context.IntTy);
  return isCounter && readStep(step, header) ? std::optional(header) : std::nullopt;
}

Known numberNamed(const std::string& symbol, const Polynomial& plus = 0) {
  return {.number = Polynomial::symbol(symbol) + plus, .isFixed = true};
}

} // namespace

void ItemWalk::loop(const Stmt* code) {
  noteWork(code->getBeginLoc(), "another loop");
  if (countedLoop(code)) return;
  const auto* plain = dyn_cast<ForStmt>(code);
  if (plain) statement(plain->getInit());
  rounds(std::nullopt, /*isFixed=*/false, [&] {
    for (const Stmt* child : code->children()) {
      if (plain && child == plain->getInit()) continue;
      // A condition's value is used, which `statement` would not know.
      const auto* condition = dyn_cast_or_null<Expr>(child);
      if (condition && condition->getType()->isBooleanType() && !regionAt.contains(child))
        evaluate(condition);
      else
        statement(child);
    }
  });
}

bool ItemWalk::countedLoop(const Stmt* code) {
  const std::optional<LoopHeader> header = headerOf(context, code);
  if (!header || !llvm::is_contained(variablesDeclaredBy(header->init), header->counter) ||
      assigned.atAll.contains(header->counter))
    return false;
  statement(header->init);
  const std::optional<Polynomial> first = variables[header->counter].value.number;
  const std::string symbol = text("%counter{0}", steps);
  variables[header->counter].value = numberNamed(symbol);
  const std::optional<Polynomial> bound = evaluate(header->bound).number;
  const std::optional<Polynomial> step = header->step ? evaluate(header->step).number : Polynomial(1);
  if (!first || !bound || bound->factorOf(symbol) != 0 || !step || step->constant().value_or(0) <= 0)
    return false;

  const Polynomial last = *bound - (header->isInclusive ? 0 : 1);
  const std::optional<double> span = (last - *first).constant();
  counters[symbol] = {*first, last};
  rounds(span ? std::optional(std::max(0.0, std::floor(*span / *step->constant()) + 1)) : std::nullopt,
         /*isFixed=*/true, [&] { statement(header->body.front()); });
  counters.erase(symbol);
  return true;
}

void ItemWalk::rounds(std::optional<double> count, bool isFixed, llvm::function_ref<void()> walk) {
  const std::size_t firstAccess = trace.accesses.size();
  const std::size_t firstRegion = trace.regions.size();
  const llvm::SaveAndRestore repeated(times, times * count.value_or(kAssumedRounds));
  const llvm::SaveAndRestore deeper(loopDepth, loopDepth + 1);
  ++frames.back().breakables;
  branch({.isFixed = isFixed}, walk);
  --frames.back().breakables;
  // All that one round does comes before the next.
  for (RegionCall& region : llvm::drop_begin(trace.regions, firstRegion))
    llvm::append_range(region.accessesInLoop, llvm::seq(firstAccess, trace.accesses.size()));
  for (Access& access : llvm::drop_begin(trace.accesses, firstAccess))
    access.isSteered |= frames.back().isSteered;
}

void ItemWalk::spreadBody(llvm::ArrayRef<const Stmt*> body) {
  while (!body.empty() && isa<NullStmt>(body.back())) body = body.drop_back();
  if (body.empty()) return;
  for (const Stmt* code : body.drop_back()) {
    if (!isa<DeclStmt>(code) && !rebind(code)) statement(code);
    for (const VarDecl* variable : variablesDeclaredBy(code))
      collectingAxes(variable->getLocation(), [&] { declare(variable); });
  }
  const Stmt* last = body.back();
  if (regionAt.contains(last)) return statement(last);
  if (const auto* hinted = dyn_cast<AttributedStmt>(last)) return spreadBody({hinted->getSubStmt()});
  if (isa<CompoundStmt>(last)) return spreadBody(childrenOf(last));
  if (!spreadLoop(last)) statement(last);
}

/// The variable is declared before the loop, as in C89, but each round assigns it before any other use.
bool ItemWalk::startsAfresh(const BinaryOperator* assignment, const VarDecl* variable) const {
  return !assignment->isCompoundAssignmentOp() && !variables.lookup(variable).isMentioned &&
         !mentions(assignment->getRHS(), variable);
}

/// An assignment that every thread makes in turn, as in `in += blockIdx.y * size;`, is like a new variable.
bool ItemWalk::rebind(const Stmt* code) {
  const auto* assignment = dyn_cast<BinaryOperator>(code);
  const VarDecl* variable =
      assignment && assignment->isAssignmentOp() ? variableNamedBy(assignment->getLHS()) : nullptr;
  // A lambda may hold a copy of the old value.
  if (!variable || regionAt.contains(code) || !trace.lambdas.empty() || !variables.contains(variable) ||
      (variables[variable].depth != trace.loops.size() && !startsAfresh(assignment, variable)) ||
      assigned.atAll.contains(variable) || !variable->getType()->isScalarType() ||
      context.getTypeSize(variable->getType()) < context.getIntWidth(context.IntTy) ||
      llvm::is_contained(spreadCounters, variable))
    return false;
  collectingAxes(code->getBeginLoc(), [&] {
    Known value = evaluate(assignment->getRHS());
    if (assignment->isCompoundAssignmentOp())
      value = combine(BinaryOperator::getOpForCompoundAssignment(assignment->getOpcode()),
                      read(assignment->getLHS()), value, assignment);
    bind(variable, value);
    variables[variable].isMentioned = true;
  });
  return true;
}

/// With a grid as large as the loop is long, the loop as it stands gives each thread one round.
bool ItemWalk::spreadLoop(const Stmt* code) {
  const std::optional<LoopHeader> header = headerOf(context, code);
  if (!header || !header->step || assigned.atAll.contains(header->counter)) return false;
  std::optional<Polynomial> start;
  std::optional<Polynomial> bound;
  std::optional<Polynomial> step;
  collectingAxes(code->getBeginLoc(), [&] {
    const auto* assignment = dyn_cast_or_null<BinaryOperator>(header->init);
    const bool assigns = assignment && assignment->getOpcode() == BO_Assign &&
                         variableNamedBy(assignment->getLHS()) == header->counter;
    if (!assigns) statement(header->init);
    start = assigns ? evaluate(assignment->getRHS()).number : variables[header->counter].value.number;
    variables[header->counter].value = {};
    bound = evaluate(header->bound).number;
    step = evaluate(header->step).number;
  });
  if (!start || !step || !bound || !bound->isUniform() ||
      variables[header->counter].depth != trace.loops.size())
    return false;

  for (unsigned axis = 0; axis < kAxes; ++axis) {
    const Polynomial threads = step->factorOf(gridSymbol(axis));
    const bool mayBeBlockSize =
        threads == Polynomial::symbol(blockSizeSymbol(axis)) ||
        (threads != 0 && threads.isUniform() && threads.factorOf(blockSizeSymbol(axis)) == 0);
    const Polynomial begin =
        *start - Polynomial::symbol(blockSymbol(axis)) * threads - Polynomial::symbol(threadSymbol(axis));
    if (step != threads * Polynomial::symbol(gridSymbol(axis)) || !mayBeBlockSize || !begin.isUniform() ||
        llvm::any_of(trace.loops, [&](const SpreadLoop& outer) { return outer.axis == axis; }))
      continue;
    trace.loops.push_back({axis, begin, *bound + (header->isInclusive ? 1 : 0), threads});
    spreadCounters.push_back(header->counter);
    bind(header->counter, numberNamed(roundSymbol(axis), begin));
    spreadBody(header->body);
    return true;
  }
  return false;
}

/// Making a variable from blockIdx or gridDim is not yet a use of them, unless it has some effect.
void ItemWalk::collectingAxes(SourceLocation location, llvm::function_ref<void()> walk) {
  const std::size_t effectsBefore = effects;
  collectedAxes = 0;
  walk();
  const unsigned axes = *std::exchange(collectedAxes, std::nullopt);
  if (effects != effectsBefore) useAxes(axes, location);
}

void ItemWalk::useAxes(unsigned axes, SourceLocation location) {
  if (collectedAxes) *collectedAxes |= axes;
  for (unsigned axis = 0; axis < kAxes && !collectedAxes; ++axis)
    if ((axes >> axis & 1) != 0 && firstUseOfAxis[axis].isInvalid())
      firstUseOfAxis[axis] = inUsersCode(location);
}

void ItemWalk::keepLoops(SourceLocation location, const std::string& message) {
  if (!trace.loopObstacle)
    trace.loopObstacle = {.location = parsed.locate(inUsersCode(location)), .message = message};
}

void ItemWalk::noteWork(SourceLocation location, const char* what) {
  firstWork.try_emplace(trace.loops.size(), inUsersCode(location), what);
}

void ItemWalk::checkSpreadLoops() {
  for (const auto& [depth, work] : firstWork)
    if (depth < trace.loops.size())
      keepLoops(work.first, text("{0} comes before the grid-stride loop", work.second));
  for (const SpreadLoop& loop : trace.loops)
    if (firstUseOfAxis[loop.axis].isValid())
      keepLoops(firstUseOfAxis[loop.axis],
                text("blockIdx.{0} or gridDim.{0} matters beyond the grid-stride loop's start and step",
                     "xyz"[loop.axis]));
}

} // namespace approxcc
