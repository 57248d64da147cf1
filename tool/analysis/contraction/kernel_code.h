#pragma once

#include "analysis/contraction/accesses.h"
#include "analysis/contraction/flow.h"
#include "analysis/contraction/reader.h"
#include "analysis/frontend/parse.h"

namespace approxcc::contraction {

inline const Names kCoordinates = {"threadIdx.x", "threadIdx.y", "threadIdx.z",
                                   "blockIdx.x",  "blockIdx.y",  "blockIdx.z"};

inline bool isLaunchShape(const std::string& name) {
  return name.starts_with("gridDim.") || name.starts_with("blockDim.");
}

/// `blockDim.x` for `threadIdx.x`.
inline std::string launchShapeOf(const std::string& coordinate) {
  return (coordinate.starts_with("threadIdx") ? "blockDim" : "gridDim") +
         coordinate.substr(coordinate.find('.'));
}

/// Code to read in the place of some of a kernel's expressions.
using Replacements = std::map<const Stmt*, Code>;

/// The remedy for a kernel whose contraction cannot be inferred.
inline constexpr const char* kStateIt =
    "state the contraction, as in matmul(c[m * N + n] += a[m * K + k] * b[k * N + n], m < M, n < N, k < K)";

/// Near points would lose the bits in which they differ.
inline constexpr const char* kSubtractsDoubles =
    "it subtracts doubles, and adds up their squares in a float; make the sum a double";

/// An access that is nothing but an element of an array in global memory.
struct Element {
  QualType type;
  /// No pointer is loaded between its subscripts.
  bool isFlat = true;
};

/// One instantiation of a kernel, as code that means the same outside it. Template parameters become their values.
class KernelCode {
public:
  /// `kernel` is the whole function. Throws Refusal.
  KernelCode(const Parsed& parsed, const Subject& kernel, Location pragma);

  [[nodiscard]] KernelCode with(Replacements replaced) const;
  /// With each round of the loop as a thread of its own. See stride_loop.h.
  [[nodiscard]] KernelCode withStrideLoop(const ForStmt* loop) const;
  /// It may be null.
  [[nodiscard]] const ForStmt* strideLoop() const { return striding; }

  [[nodiscard]] const FunctionDecl* function() const { return subject.function; }
  [[nodiscard]] const Stmt* body() const { return subject.code; }
  [[nodiscard]] ASTContext& context() const { return subject.context(); }

  [[nodiscard]] Location locationOf(const Stmt* node) const;
  /// A null node stands for the pragma.
  template <class... Args>
  [[noreturn]] void refuse(const Stmt* node, const char* pattern, Args&&... args) const {
    refuseAt(locationOf(node), pattern, std::forward<Args>(args)...);
  }

  [[nodiscard]] TokenRange rangeOf(const Stmt* node) const { return parsed.tokens.rangeOf(node); }
  [[nodiscard]] const Code& codeOf(const Stmt* node) const;
  /// Of an argument of `matmul(...)`. Throws Error with Clang's message if it is no expression.
  [[nodiscard]] Code codeOf(const ClauseTokens& tokens) const;
  /// Ends in `;` or `}`.
  [[nodiscard]] Code statementOf(const Stmt* statement) const;
  [[nodiscard]] std::string nameOf(QualType type) const;

  [[nodiscard]] Code converted(const Code& value, QualType type) const;

  /// A step for each variable where they can be parted.
  [[nodiscard]] std::vector<Step>
  stepsOf(const DeclStmt* declaration,
          llvm::function_ref<Code(const Code&)> transformed = std::identity()) const;

  /// The parameter or local of that name, the outermost if there are several, or null.
  [[nodiscard]] const VarDecl* variable(const std::string& name) const;
  /// What it is declared with, or what its only assignment gives it before any use. It may be null.
  [[nodiscard]] const Expr* firstValueOf(const VarDecl* local) const;
  /// Whether the name stands for one local alone, which keeps its first value.
  [[nodiscard]] bool isFixed(const std::string& name) const;
  /// Whether the name stands for a parameter alone, which keeps its value.
  [[nodiscard]] bool isSteadyParameter(const std::string& name) const;
  [[nodiscard]] bool isChanged(const VarDecl* variable) const { return changed.contains(variable); }
  /// What the name means around the kernel.
  [[nodiscard]] std::vector<const NamedDecl*> outerDeclarations(const std::string& name) const;

  /// With the fixed locals, or those of them for which `expands` holds, replaced by their values again and again.
  [[nodiscard]] Code expanded(const Code& piece,
                              llvm::function_ref<bool(const VarDecl*)> expands = nullptr) const;

  /// Of `name` or `name.member`, and null for any other code.
  [[nodiscard]] QualType typeOf(const Code& path) const;
  [[nodiscard]] std::optional<Element> elementOf(const Code& access) const;
  /// The first pointer among the arguments that the code leads to: `a` or `a.elements`. It may be empty.
  [[nodiscard]] Code arrayOf(const Code& piece) const;
  /// The pointer inside the first accessor among the arguments that the code names, for the host. It may be empty.
  [[nodiscard]] Code accessedArrayOf(const Code& piece) const;
  /// Errs towards no.
  [[nodiscard]] bool isInteger(const Code& expression) const;

private:
  [[nodiscard]] std::vector<Code> withTemplateValues(const std::vector<std::string>& tokens) const;
  [[nodiscard]] std::vector<Code> leavesIn(TokenRange range) const;
  void noteCastType(const ExplicitCastExpr* cast);
  /// Nothing unless it names a type around or in the kernel, as `Count` and `std::size_t` may.
  [[nodiscard]] std::optional<TypeClass> typeNamed(const Code& path) const;
  void checkNameable(QualType type) const;

  const Parsed& parsed;
  const Subject& subject;
  Location pragma;
  std::map<std::string, Code> templateValues;
  std::map<std::string, std::vector<const VarDecl*>> variables;
  std::set<const VarDecl*> changed;
  std::map<const VarDecl*, const Expr*> assignedValues;
  std::map<std::string, const TypeDecl*> localTypes;
  /// By the position of its first token: where a cast's type ends, and its leaf.
  std::map<std::size_t, std::pair<std::size_t, Code>> castTypes;
  Replacements replacements;
  const ForStmt* striding = nullptr;
  mutable std::map<const Stmt*, Code> known;
};

} // namespace approxcc::contraction
