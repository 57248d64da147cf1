#pragma once

#include "analysis/effects/effects.h"
#include "analysis/kernel/item_trace.h"

namespace approxcc {

/// What is known of an expression.
struct Known {
  std::optional<Polynomial> number;
  /// Of an lvalue, or of what a pointer points at.
  Address place;
  /// Host code for an object of class type that equals a part of the kernel's arguments.
  std::string argument;
  /// It follows from the launch, the thread's indices and the counters of loops alone.
  bool isFixed = false;
};

/// The variables that something assigns to. All others keep the value that they start with.
struct Assigned {
  llvm::DenseSet<const VarDecl*> atAll;
  /// Those that are not only stepped. A stepped pointer stays in its array.
  llvm::DenseSet<const VarDecl*> anew;

  [[nodiscard]] std::size_t size() const { return atAll.size() + anew.size(); }
};

/// Goes once through a kernel and all that it calls. It is right only if it adds nothing to `assigned`.
class ItemWalk {
public:
  ItemWalk(const MarkedSource& source, Assigned& assigned);

  ItemTrace run(const FunctionDecl* kernel, GridStrideLoops loops);

private:
  struct Frame {
    const FunctionDecl* function = nullptr;
    /// The last place in the user's own code on the way here.
    SourceLocation calledAt;
    std::vector<Known> results;
    /// Loops and switches that a `break` can leave, but for the spread ones.
    unsigned breakables = 0;
    /// It may have jumped on what a region gave.
    bool isSteered = false;
  };

  struct Variable {
    Known value;
    /// How many spread loops lie around its declaration.
    std::size_t depth = 0;
    /// A bit for each axis whose blockIdx or gridDim it was made from.
    unsigned axes = 0;
    bool isMentioned = false;
  };

  // item_statements.cpp
  void statement(const Stmt* code);
  void ifStatement(const IfStmt* code);
  void switchStatement(const SwitchStmt* code);
  void setBypassed(std::size_t begin, std::size_t end, int change);
  void declare(const VarDecl* variable);
  void bind(const VarDecl* variable, const Known& value);
  void branch(const Known& condition, llvm::function_ref<void()> walk);
  void jump(const Stmt* code);
  void assembly(const GCCAsmStmt* code);
  [[nodiscard]] SourceLocation inUsersCode(SourceLocation location) const;
  [[noreturn]] void refuse(SourceLocation location, const std::string& message) const;
  void check(SourceLocation location, llvm::ArrayRef<Finding> findings) const;

  // item_loops.cpp
  void loop(const Stmt* code);
  bool countedLoop(const Stmt* code);
  void rounds(std::optional<double> count, bool isFixed, llvm::function_ref<void()> walk);
  void spreadBody(llvm::ArrayRef<const Stmt*> body);
  [[nodiscard]] bool startsAfresh(const BinaryOperator* assignment, const VarDecl* variable) const;
  bool rebind(const Stmt* code);
  bool spreadLoop(const Stmt* code);
  void collectingAxes(SourceLocation location, llvm::function_ref<void()> walk);
  void useAxes(unsigned axes, SourceLocation location);
  void keepLoops(SourceLocation location, const std::string& message);
  void noteWork(SourceLocation location, const char* what);
  void checkSpreadLoops();

  // item_expressions.cpp
  Known evaluate(const Expr* expression);
  std::vector<Known> inAnyOrder(llvm::ArrayRef<const Expr*> operands);
  Known name(const DeclRefExpr* expression);
  Known builtinIndex(const DeclRefExpr* variable, std::optional<unsigned> axis);
  Known member(const MemberExpr* expression);
  Known cast(const CastExpr* expression);
  Known unary(const UnaryOperator* expression);
  Known binary(const BinaryOperator* expression);
  Known combine(BinaryOperatorKind operation, const Known& left, const Known& right,
                const BinaryOperator* expression) const;
  Known rareExpression(const Expr* expression);
  Known read(const Expr* lvalue);

  // item_memory.cpp
  Known load(const Address& place, QualType type, SourceLocation location);
  void store(const Address& place, QualType type, SourceLocation location, bool isStep = false);
  void access(AccessKind kind, const Address& place, QualType type, SourceLocation location);
  [[nodiscard]] Address moved(Address place, const std::optional<Polynomial>& count, QualType element) const;
  [[nodiscard]] double sizeOf(QualType type) const;
  static Known argumentValue(const std::string& code, QualType type);

  // item_calls.cpp
  Known call(const CallExpr* expression);
  Known construct(const CXXConstructExpr* expression);
  std::optional<Known> libraryCall(const CallExpr* expression, const std::vector<Known>& arguments);
  void atomic(const CallExpr* expression, const Address& target);
  void touchArguments(const CallExpr* expression, const std::vector<Known>& arguments, bool mayWrite);
  Known enter(const Expr* expression, const FunctionDecl* callee, const Address& object,
              const std::vector<Known>& arguments);

  const Parsed& parsed;
  ASTContext& context;
  Assigned& assigned;
  llvm::DenseMap<const Stmt*, std::size_t> regionAt;
  ItemTrace trace;

  std::vector<Frame> frames;
  llvm::DenseMap<const VarDecl*, Variable> variables;
  /// In the order of their declarations, to forget them when their function returns.
  std::vector<const VarDecl*> declared;
  llvm::DenseMap<const FunctionDecl*, Address> objects;
  /// The first and last values of the counted loops around, by their symbols.
  std::map<std::string, std::pair<Polynomial, Polynomial>> counters;
  std::vector<const VarDecl*> spreadCounters;
  /// For each access, how many branches say that it cannot have come before the code that is being walked.
  std::vector<int> bypassed;
  /// The expression of the statement that is being walked.
  const Expr* discarded = nullptr;

  std::size_t steps = 0;
  double times = 1;
  unsigned loopDepth = 0;
  bool isAfterRegion = false;
  bool isSteered = false;

  /// Counts stores of any kind and loads from memory.
  std::size_t effects = 0;
  /// Set while a declaration gathers the axes that it is made from, which does not count as using them.
  std::optional<unsigned> collectedAxes;
  std::array<SourceLocation, kAxes> firstUseOfAxis;
  /// By the number of spread loops around it: the first thing there that only the innermost may hold.
  std::map<std::size_t, std::pair<SourceLocation, const char*>> firstWork;
};

/// Some part of the place, or the same bytes as another type.
Address partOf(Address place);

} // namespace approxcc
