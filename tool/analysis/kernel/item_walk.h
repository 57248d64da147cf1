#pragma once

#include "analysis/effects/effects.h"
#include "analysis/kernel/item_trace.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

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
  llvm::DenseSet<const clang::VarDecl*> atAll;
  /// Those that are not only stepped. A stepped pointer stays in its array.
  llvm::DenseSet<const clang::VarDecl*> anew;

  [[nodiscard]] std::size_t size() const { return atAll.size() + anew.size(); }
};

/// A loop that reads `counter < bound` or `<=`, and ends each round by adding `step`.
struct LoopHeader {
  const clang::VarDecl* counter = nullptr;
  const clang::Stmt* init = nullptr;
  const clang::Expr* bound = nullptr;
  bool isInclusive = false;
  /// Null for `++`.
  const clang::Expr* step = nullptr;
  /// Without the step, in a `while`.
  std::vector<const clang::Stmt*> body;
};

/// Goes once through a kernel and all that it calls. It is right only if it adds nothing to `assigned`.
class ItemWalk {
public:
  ItemWalk(const MarkedSource& source, Assigned& assigned);

  ItemTrace run(const clang::FunctionDecl* kernel, GridStrideLoops loops);

private:
  struct Frame {
    const clang::FunctionDecl* function = nullptr;
    /// The last place in the user's own code on the way here.
    clang::SourceLocation calledAt;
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
  void statement(const clang::Stmt* code);
  void plainStatement(const clang::Stmt* code);
  void ifStatement(const clang::IfStmt* code);
  void switchStatement(const clang::SwitchStmt* code);
  [[nodiscard]] bool endsItem(const clang::Stmt* code) const;
  void setBypassed(std::size_t begin, std::size_t end, int change);
  void declare(const clang::VarDecl* variable);
  void bind(const clang::VarDecl* variable, const Known& value);
  void branch(const Known& condition, llvm::function_ref<void()> walk);
  void jump(const clang::Stmt* code);
  void assembly(const clang::GCCAsmStmt* code);
  [[nodiscard]] clang::SourceLocation inUsersCode(clang::SourceLocation location) const;
  [[noreturn]] void refuse(clang::SourceLocation location, const std::string& message) const;
  void check(clang::SourceLocation location, llvm::ArrayRef<Finding> findings) const;

  // item_loops.cpp
  void loop(const clang::Stmt* code);
  bool countedLoop(const clang::Stmt* code);
  void rounds(std::optional<double> count, bool isFixed, llvm::function_ref<void()> walk);
  void spreadBody(llvm::ArrayRef<const clang::Stmt*> body);
  [[nodiscard]] bool startsAfresh(const clang::BinaryOperator* assignment,
                                  const clang::VarDecl* variable) const;
  bool rebind(const clang::Stmt* code);
  bool spreadLoop(const clang::Stmt* code);
  void collectingAxes(clang::SourceLocation location, llvm::function_ref<void()> walk);
  void useAxes(unsigned axes, clang::SourceLocation location);
  void keepLoops(clang::SourceLocation location, const std::string& message);
  void noteWork(clang::SourceLocation location, const char* what);
  void checkSpreadLoops();

  // item_expressions.cpp
  Known evaluate(const clang::Expr* expression);
  std::vector<Known> inAnyOrder(llvm::ArrayRef<const clang::Expr*> operands);
  Known name(const clang::DeclRefExpr* expression);
  Known builtinIndex(const clang::DeclRefExpr* variable, std::optional<unsigned> axis);
  Known member(const clang::MemberExpr* expression);
  Known cast(const clang::CastExpr* expression);
  Known unary(const clang::UnaryOperator* expression);
  Known binary(const clang::BinaryOperator* expression);
  Known combine(clang::BinaryOperatorKind operation, const Known& left, const Known& right,
                const clang::BinaryOperator* expression) const;
  Known rareExpression(const clang::Expr* expression);
  Known read(const clang::Expr* lvalue);

  // item_memory.cpp
  Known load(const Address& place, clang::QualType type, clang::SourceLocation location);
  void store(const Address& place, clang::QualType type, clang::SourceLocation location, bool isStep = false);
  void access(AccessKind kind, const Address& place, clang::QualType type, clang::SourceLocation location);
  [[nodiscard]] Address moved(Address place, const std::optional<Polynomial>& count,
                              clang::QualType element) const;
  [[nodiscard]] double sizeOf(clang::QualType type) const;
  static Known argumentValue(const std::string& code, clang::QualType type);

  // item_calls.cpp
  Known call(const clang::CallExpr* expression);
  Known construct(const clang::CXXConstructExpr* expression);
  std::optional<Known> libraryCall(const clang::CallExpr* expression, const std::vector<Known>& arguments);
  void atomic(const clang::CallExpr* expression, const Address& target);
  void touchArguments(const clang::CallExpr* expression, const std::vector<Known>& arguments, bool mayWrite);
  Known enter(const clang::Expr* expression, const clang::FunctionDecl* callee, const Address& object,
              const std::vector<Known>& arguments);

  const Parsed& parsed;
  clang::ASTContext& context;
  Assigned& assigned;
  llvm::DenseMap<const clang::Stmt*, std::size_t> regionAt;
  ItemTrace trace;

  std::vector<Frame> frames;
  llvm::DenseMap<const clang::VarDecl*, Variable> variables;
  /// In the order of their declarations, to forget them when their function returns.
  std::vector<const clang::VarDecl*> declared;
  llvm::DenseMap<const clang::FunctionDecl*, Address> objects;
  /// The first and last values of the counted loops around, by their symbols.
  std::map<std::string, std::pair<Polynomial, Polynomial>> counters;
  std::vector<const clang::VarDecl*> spreadCounters;
  /// For each access, how many branches say that it cannot have come before the code that is being walked.
  std::vector<int> bypassed;
  /// The expression of the statement that is being walked.
  const clang::Expr* discarded = nullptr;

  std::size_t steps = 0;
  double times = 1;
  unsigned loopDepth = 0;
  bool isAfterRegion = false;
  bool isSteered = false;

  /// Counts stores of any kind and loads from memory.
  std::size_t effects = 0;
  /// Set while a declaration gathers the axes that it is made from, which does not count as using them.
  std::optional<unsigned> collectedAxes;
  std::array<clang::SourceLocation, kAxes> firstUseOfAxis;
  /// By the number of spread loops around it: the first thing there that only the innermost may hold.
  std::map<std::size_t, std::pair<clang::SourceLocation, const char*>> firstWork;
};

/// Some part of the place, or the same bytes as another type.
Address partOf(Address place);

} // namespace approxcc
