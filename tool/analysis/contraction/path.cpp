#include "analysis/contraction/outline.h"

namespace approxcc::contraction {
namespace {

struct PathFollower {
  const KernelCode& kernel;
  const Reduction& reduction;
  Outline& outline;
  const Stmt* goal = reduction.accumulations.front().statement;
  Flow& flow = outline.flow;
  std::vector<CountedLoop> loops;
  /// One for each loop.
  std::vector<Index> digits;
  std::size_t entered = 0;

  std::vector<CountedLoop> run() {
    forEachNode(reduction.nest, [&](const Stmt* node) {
      if (isLoop(node) && contains(node, goal)) loops.push_back(countedLoop(kernel, node));
    });
    follow(kernel.body());
    return loops;
  }

  [[nodiscard]] bool isInLoop() const { return entered > 0; }

  void follow(const Stmt* statement) {
    statement = bare(statement);
    if (statement == goal) return;
    if (isa<CompoundStmt>(statement)) return followBlock(statement);
    if (const ForStmt* loop = kernel.strideLoop(); statement == loop)
      return add(loop->getInit()), follow(loop->getBody());
    if (isLoop(statement)) return followLoop();
    const IfStmt* branch = asPlainIf(statement);
    if (!branch || contains(branch->getCond(), goal))
      kernel.refuse(statement, "its sum lies in a statement that is neither a block nor a plain `if`");
    if (isInLoop() && branch->getElse())
      kernel.refuse(branch, "a test in its loop has an `else`; choose the operand with `?:`");
    const bool isInElse = contains(branch->getElse(), goal);
    addTests(branch, isInElse);
    follow(isInElse ? branch->getElse() : branch->getThen());
  }

  void followBlock(const Stmt* block) {
    const bool wasInLoop = isInLoop();
    bool isPast = false;
    for (const Stmt* child : childrenOf(block))
      if (!isPast) {
        isPast = contains(child, goal);
        isPast ? follow(child) : add(child);
      } else if (llvm::is_contained(reduction.tail, child)) {
        add(child);
      } else if (wasInLoop && !isa<NullStmt>(child)) {
        kernel.refuse(child, "its loop does more than add up products; {0}", kStateIt);
      }
  }

  void followLoop() {
    if (!isInLoop()) startTerms();
    const CountedLoop& loop = loops[entered];
    const std::string name = loop.variable->getNameAsString();
    Code value = digits[entered++].digit;
    if (!outline.termCount.empty() && loop.step != 1) value = code(text("{0} *", loop.step)) + value;
    if (!outline.termCount.empty() && loop.begin != code("0"))
      value = parenthesised(loop.begin) + code("+") + value;
    flow.add(declaring(kernel.nameOf(loop.variable->getType().withConst()), name, value));
    flow.markIndex(name);
    if (outline.termCount.empty())
      for (const Code& test : {binary(named(name), ">=", parenthesised(loop.begin)),
                               binary(named(name), "<", parenthesised(loop.end))}) {
        outline.loopBounds.insert(flow.steps.size());
        flow.addTests(test, false, kernel.locationOf(loop.statement));
      }
    follow(loop.statement->getBody());
  }

  /// Nested loops become one, whose term has a digit for each.
  void startTerms() {
    const bool isPlain = loops.size() == 1 && loops.front().step == 1;
    for (const CountedLoop& loop : loops) {
      if (!outline.terms.insert(loop.variable->getNameAsString()).second)
        kernel.refuse(loop.statement, "two of its loops have variables of one name");
      const Code count = code("::approxcc::matrix::count (") +
                         joined({loop.begin, loop.end, literal(std::to_string(loop.step))}, ",") + code(")");
      const std::string name = text("approxcc_count{0}", digits.size());
      if (!digits.empty()) checkInnerBounds(loop);
      if (!isPlain) flow.add(declaring("const long long", name, count));
      digits.push_back({.names = {loop.variable->getNameAsString()}, .extent = named(name)});
    }
    std::vector<Code> factors;
    for (const Expr* factor : reduction.accumulations.front().factors)
      factors.push_back(kernel.expanded(kernel.codeOf(factor)));
    numberDigits(digits, "term", joined(factors, "*"));
    if (!isPlain) outline.termCount = extentOf(digits);
    outline.loopStart = flow.steps.size();
  }

  void checkInnerBounds(const CountedLoop& loop) const {
    const auto varies = [&](const Stmt* node) {
      const VarDecl* used = variableNamedBy(node);
      return used && used != loop.variable &&
             (declares(reduction.nest, used) || outline.terms.contains(used->getNameAsString()));
    };
    if (anyNode(loop.statement->getInit(), varies) || anyNode(loop.statement->getCond(), varies) ||
        readsMemory(loop.begin) || readsMemory(loop.end))
      kernel.refuse(
          loop.statement,
          "the bounds of an inner loop are loaded or computed in the outer one; compute them before it");
  }

  void addTests(const IfStmt* branch, bool isNegated) {
    if (!writesOf(branch->getCond()).empty())
      kernel.refuse(branch, "a condition on the way to its sum assigns");
    flow.addTests(kernel.codeOf(branch->getCond()), isNegated, kernel.locationOf(branch));
  }

  /// A statement that comes before the way goes on.
  void add(const Stmt* statement) {
    // The term's factors hold what its assignments compute.
    if (!isa<DeclStmt>(statement) && llvm::is_contained(reduction.tail, statement)) return;
    statement = bare(statement);
    if (const auto* declaration = dyn_cast<DeclStmt>(statement)) {
      if (!writesOf(statement).stores.empty())
        kernel.refuse(statement, "a declaration on the way to its sum stores");
      for (Step& step : kernel.stepsOf(declaration)) flow.add(std::move(step));
    } else if (mayLeave(statement)) {
      addExit(statement);
    } else {
      addAssignment(statement);
    }
  }

  void addExit(const Stmt* statement) {
    const IfStmt* branch = asPlainIf(statement);
    const Stmt* jump = branch ? lastIn(branch->getThen()) : nullptr;
    const bool isAlone = jump && !anyNode(branch->getThen(), [&](const Stmt* node) {
                           return node != jump && !isa<CompoundStmt>(node);
                         });
    if (isInLoop() ? !isAlone || !(isa<ContinueStmt>(jump) || endsTerms(branch, jump))
                   : !isa_and_nonnull<ReturnStmt, ContinueStmt>(jump))
      kernel.refuse(statement, isInLoop() ? "it leaves its loop early; compute the end of the loop before it"
                                          : "it may return here in a way that is not `if (...) return;`");
    addTests(branch, true);
    if (branch->getElse()) add(branch->getElse());
  }

  /// `if (k > i) break;` skips just the terms that `continue` would.
  [[nodiscard]] bool endsTerms(const IfStmt* branch, const Stmt* jump) const {
    const std::string term = loops[entered - 1].variable->getNameAsString();
    const std::optional<Bound> bound = asBound({kernel.codeOf(branch->getCond()), true}, term);
    return isa<BreakStmt>(jump) && !loops[entered - 1].isReversed && bound && bound->isUpper &&
           !flow.factsOf(bound->value).indices.contains(term);
  }

  void addAssignment(const Stmt* statement) {
    const Writes writes = writesOf(statement);
    if (!writes.stores.empty() && isInLoop())
      kernel.refuse(writes.stores.front(), "it stores in its loop; if a thread has several outputs, {0}",
                    kStateIt);
    if (!writes.stores.empty() && !writes.variables.empty())
      kernel.refuse(statement,
                    "one statement before its loop both stores and changes a variable; part the two");
    Step step{.code = kernel.statementOf(statement), .location = kernel.locationOf(statement)};
    for (const VarDecl* variable : writes.variables) {
      if (isInLoop() && !declares(loops[entered - 1].statement->getBody(), variable))
        kernel.refuse(statement,
                      "its loop carries '{0}' from one term to the next; compute that from the loop's "
                      "variable, or {1}",
                      variable->getNameAsString(), kStateIt);
      step.defines.insert(variable->getNameAsString());
    }
    flow.add(std::move(step));
  }
};

} // namespace

std::vector<CountedLoop> followPath(const KernelCode& kernel, const Reduction& reduction, Outline& outline) {
  return PathFollower{kernel, reduction, outline}.run();
}

void followPathToLoops(const KernelCode& kernel, const Reduction& reduction, Outline& outline) {
  PathFollower{kernel, reduction, outline, reduction.nest}.follow(kernel.body());
}

} // namespace approxcc::contraction
