#pragma once

#include "analysis/call/interface.h"
#include "analysis/routine/storage.h"

namespace approxcc::routine {

/// Turns a region that the Executor has run into a routine. Throws Error where it cannot.
///
/// A function of numbers stays a function, and any other call is put in its place. An expression's effects become
/// statements before it. What only computes addresses outside the region is lowered too, and pruned afterwards.
class Lowering {
public:
  Lowering(const Subject& subject, const Executor& executor, const Interface& interface)
      : subject(subject), context(subject.context()), executor(executor), layout(executor.layout),
        interface(interface), storage(executor) {}

  /// Its variables are not declared yet.
  Node run();
  [[nodiscard]] const std::map<std::string, Node>& declarations() const { return storage.declarations; }

private:
  struct Frame {
    const FunctionDecl* function = nullptr;
    OuterVisits::Path path = 0;
    std::map<const ValueDecl*, Address> variables;
    Address self;
    /// Where the result goes. A Function has none.
    std::optional<Address> result;
  };
  using Arguments = llvm::ArrayRef<const Expr*>;

  // statements.cpp
  void emit(Node statement);
  /// A Block of what `lower` emits.
  Node captured(llvm::function_ref<void()> lower);
  void lower(const Stmt* statement);
  void lowerIf(const IfStmt* statement);
  void lowerSwitch(const SwitchStmt* statement);
  void lowerLoop(const Loop& loop, std::int64_t unrolling);
  void lowerReturn(const ReturnStmt* statement);
  void declare(const VarDecl* variable);
  /// A variable or a parameter of `function`, with its first value.
  Address define(const VarDecl* variable, const Expr* initialiser, const FunctionDecl* function);

  // expressions.cpp
  /// Of a number.
  Node value(const Expr* expression);
  Node valueOfCast(const CastExpr* expression);
  Node valueOfUnary(const UnaryOperator* expression);
  Node valueOfBinary(const BinaryOperator* expression);
  Node load(const Expr* lvalue);
  Node choose(Node condition, Type type, llvm::function_ref<Node()> whenTrue,
              llvm::function_ref<Node()> whenFalse);
  /// A value that later statements do not change.
  Node kept(Node value, const std::string& name);
  void discard(const Expr* expression);

  // addresses.cpp
  /// Of an lvalue, a pointer or a temporary object.
  Address locate(const Expr* expression);
  Address locateCast(const CastExpr* expression);
  Address locateName(const ValueDecl* declaration);
  Address locateBinary(const BinaryOperator* expression);
  Address step(const UnaryOperator* expression);
  Address kept(Address address);
  void movePointer(const Address& pointer, const Address& target);

  // objects.cpp
  void initialise(const Address& target, QualType type, const Expr* initialiser);
  void initialiseFromList(const Address& target, QualType type, const InitListExpr* list);
  void initialiseMembers(const CXXConstructorDecl* constructor);
  void store(const Address& target, QualType leaf, Node value);
  void copy(const Address& to, const Address& from, QualType type);
  void zero(const Address& target, QualType type);

  // calls.cpp
  const FunctionDecl* calleeAt(const CallExpr* expression);
  void callOnBytes(const CallExpr* expression, const BytesCall& bytes);
  /// Of a call that gives a number, or nothing.
  Node valueOfCall(const CallExpr* expression);
  Node callToolkit(const CallExpr* expression);
  std::optional<Node> callFunction(const CallExpr* expression);
  /// Where its result is, or where that leads if it is a pointer or a reference.
  Address call(const CallExpr* expression, const std::optional<Address>& target = std::nullopt);
  void invoke(const Expr* expression, const FunctionDecl* callee, const Address& self, Arguments arguments,
              const Address& result);

  Frame& frame() { return frames.back(); }
  [[nodiscard]] Type typeOf(QualType type) const { return routine::typeOf(layout, type); }

  const Subject& subject;
  const ASTContext& context;
  const Executor& executor;
  const Layout& layout;
  const Interface& interface;
  Storage storage;

  std::deque<Frame> frames;
  std::vector<Node> statements;
  std::size_t emitted = 0;
  /// Each after those that it calls.
  std::vector<Node> functions;
  std::map<const FunctionDecl*, std::string> functionNames;
  /// The variables that are set once, to a literal.
  std::map<std::string, Node> literals;
  /// The objects that are pointers which move. Each leads to a fixed place, plus one index.
  std::set<int> cursors;
};

/// Whether the function's body does more with the variable than read it.
bool mayChange(const VarDecl* variable, const FunctionDecl* function);

/// Whether a function's result, a reference to a constant number, is copied.
bool isCopiedReference(QualType result);

} // namespace approxcc::routine
