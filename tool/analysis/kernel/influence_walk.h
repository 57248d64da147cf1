#pragma once

#include "analysis/kernel/influence_memory.h"
#include "analysis/kernel/influence_trace.h"

#include <deque>

namespace approxcc {

/// Runs device code on Influences: both sides of each branch, a few rounds of each loop, and into each call.
class InfluenceWalk {
public:
  InfluenceWalk(const MarkedSource& source, const FunctionSet& leadToRegions);

  InfluenceTrace run(const FunctionDecl* function);

private:
  /// Unset where no path leads.
  using State = std::optional<InfluenceMemory>;

  /// A condition under which the current code runs.
  struct Guard {
    Ways taken;
    Ways avoided;
    /// No other code runs in its stead.
    bool isOneSided = false;
  };

  struct Frame {
    const FunctionDecl* function = nullptr;
    /// Null in the first.
    const Expr* call = nullptr;
    Influence self;
    std::size_t firstGuard = 0;
    std::size_t firstBlock = 0;
    Influence result;
    State returned;
  };

  /// A loop or a switch that is running.
  struct Block {
    /// 0 for a switch.
    Hash loop = 0;
    Hash firstObject = 0;
    std::size_t firstGuard = 0;
    /// Of a switch.
    State entered;
    State continued;
    State left;
    /// The ways out that this round has met, and what it takes to pass the `continue`s that it has met.
    Ways exits;
    Ways notSkipped;
  };

  /// A region that is running.
  struct OpenCall {
    std::size_t call = 0;
    std::size_t frame = 0;
    Hash firstObject = 0;
    /// With the code that last wrote each, which tells the outputs apart.
    std::map<ObjectPart, const Expr*> written;
  };

  /// By the code that reads each.
  using Inputs = std::map<const Expr*, Influence>;

  // influence_statements.cpp
  void statement(const Stmt* code);
  void plainStatement(const Stmt* code);
  void declare(const VarDecl* variable);
  void bind(const VarDecl* variable, Influence value);
  void branch(const Influence& condition, llvm::function_ref<void()> whenTrue,
              llvm::function_ref<void()> whenFalse);
  void choose(const IfStmt* code);
  void select(const SwitchStmt* code);
  void repeat(const Stmt* code, const Loop& loop);
  void test(const Loop& loop);
  void leaveBlock();
  void skipRound();
  void leaveFunction(const Expr* result);
  void noteExit(Block& block, const Ways& condition) const;
  [[nodiscard]] Ways guardsFrom(std::size_t first) const;
  [[nodiscard]] std::optional<bool> knownTruthOf(const Expr* condition) const;
  [[nodiscard]] std::size_t roundsToRun() const;
  static void merge(State& into, const State& other);

  // influence_expressions.cpp
  /// The address of a glvalue, and the value of a prvalue.
  Influence evaluate(const Expr* expression);
  Influence evaluateOther(const Expr* expression);
  Influence read(const Expr* expression);
  /// As `read`, but a constant depends on the guards from `firstGuard` on, which chose it.
  Influence readChosen(const Expr* expression, std::size_t firstGuard);
  Influence initialValue(QualType type, const Expr* initialiser);
  Influence name(const ValueDecl* declaration);
  Influence member(const MemberExpr* expression);
  Influence convert(const CastExpr* expression);
  Influence unary(const UnaryOperator* expression);
  Influence binary(const BinaryOperator* expression);
  Influence conditional(const ConditionalOperator* expression);
  Influence list(const InitListExpr* expression);
  Influence operate(BinaryOperatorKind kind, Influence left, Influence right, const Expr* where);
  void update(BinaryOperatorKind kind, const Influence& address, const Influence& operand, const Expr* where);
  Influence temporary(Influence value);
  Influence load(const Influence& address, const Expr* where);
  void store(const Influence& address, const Influence& value, const Expr* where);
  /// A store by which a loop may make progress.
  void assign(const Influence& address, Influence value, const Expr* where);
  [[nodiscard]] Ways changingIn(Hash object) const;

  // influence_calls.cpp
  Influence call(const CallExpr* expression);
  Influence construct(const CXXConstructExpr* expression);
  Influence makeLambda(const LambdaExpr* expression);
  std::optional<Influence> libraryCall(const CallExpr* expression, const FunctionDecl* callee);
  std::optional<Influence> libraryArithmetic(const CallExpr* expression, llvm::StringRef name);
  Influence opaqueCall(const Expr* expression, const FunctionDecl* callee,
                       llvm::ArrayRef<const Expr*> operands);
  bool shouldEnter(const FunctionDecl* definition);
  Influence enter(const Expr* expression, const FunctionDecl* definition, Influence self,
                  const std::vector<Influence>& arguments);
  void initialiseMembers(const CXXConstructorDecl* constructor);

  // influence_hazards.cpp
  void runRegion(std::size_t region, const Stmt* code);
  void markOutputs(const OpenCall& open);
  void markOutput(Influence& value, std::size_t call, Hash output) const;
  /// Before the two are added.
  void findDifferences(Influence& left, Influence& right, const Expr* where, bool isAccumulating);
  [[nodiscard]] bool mayCancel(const Share& first, const Share& second) const;
  [[nodiscard]] bool haveNearbyInputs(std::size_t first, std::size_t second) const;
  [[nodiscard]] bool isInputOf(const Share& share, std::size_t call) const;
  void checkExits(const Block& block, std::size_t firstCall, const Stmt* code);
  void noteHazard(std::size_t call, Hazard hazard, SourceLocation location);

  /// After the first, only what leads to regions is followed. After the second, no call is.
  static constexpr std::size_t kThoroughSteps = 50'000;
  static constexpr std::size_t kMostSteps = 250'000;

  const MarkedSource& source;
  const ASTContext& context;
  const FunctionSet& leadToRegions;
  std::map<std::pair<const FunctionDecl*, const Stmt*>, std::size_t> regionAt;

  InfluenceTrace trace;
  /// One for each of `trace.calls`.
  std::deque<Inputs> inputs;

  State state;
  /// No function is entered twice at once, so a variable has one address.
  std::map<const ValueDecl*, Influence> addresses;
  std::map<const CXXRecordDecl*, Influence> capturedSelves;
  std::deque<Frame> frames;
  std::deque<Block> blocks;
  std::vector<Guard> guards;
  std::vector<OpenCall> openCalls;
  Hash nextObject = 1;
  std::size_t steps = 0;
};

} // namespace approxcc
