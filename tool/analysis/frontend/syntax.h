#pragma once

#include "ir/region.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>

// Questions to Clang's syntax tree.
namespace approxcc {

// Nothing outside the analysis includes this header.
using namespace clang;

Location locate(const SourceManager& sources, SourceLocation location);
/// Whether the place lies in a system header, or in a macro that is used in one.
bool isInLibrary(const SourceManager& sources, SourceLocation location);
bool isWithin(const SourceManager& sources, SourceLocation location, SourceRange range);

/// Whether the toolkit, the standard library or the compiler declares it.
bool isLibrary(const Decl* declaration);
/// The declaration as it is written: for an instantiation, the template's.
const Decl* patternOf(const Decl* declaration);
const FunctionDecl* patternOf(const FunctionDecl* function);
/// Whether it is a `const` variable whose value is known while compiling.
bool isCompileTimeConstant(const VarDecl* variable);
bool isShared(const VarDecl* variable);
/// Whether Cooperative Groups declares it. It may be null.
bool isOfGroups(const NamedDecl* declaration);
/// What makes a name in the namespaces around `scope` valid anywhere: `::`, `::physics::`.
std::string qualifierOf(const DeclContext* scope);

/// Leaves out anonymous namespaces and source locations.
PrintingPolicy plainPolicy(const ASTContext& context);
/// The type as C++ that means the same in any scope.
std::string qualifiedTypeName(const ASTContext& context, QualType type);
/// For float, double, half and bfloat16, and for a class round the bits of one of the last two, as c10::Half is.
std::optional<ScalarType> realTypeOf(QualType type);
/// For the one member of such a class. `field` may be null.
std::optional<ScalarType> realTypeOfBits(const FieldDecl* field);
bool isClassRoundBits(QualType type);

bool holdsPointer(QualType type);
/// Those that run when an object of the type dies: its own, its bases' and its members'. None is trivial.
std::vector<const CXXDestructorDecl*> destructorsOf(QualType type);

/// As written: `threadIdx.x` has none.
std::vector<const Stmt*> childrenOf(const Stmt* parent);
/// Tries `root`, which may be null, and all below it, parents first.
bool anyNode(const Stmt* root, llvm::function_ref<bool(const Stmt*)> holds);
void forEachNode(const Stmt* root, llvm::function_ref<void(const Stmt*)> visit);
bool mentions(const Stmt* root, const VarDecl* variable);

// Each of these gives nothing for a node of another kind.
/// Through parentheses and implicit casts.
const VarDecl* variableNamedBy(const Stmt* node);
std::vector<const VarDecl*> variablesDeclaredBy(const Stmt* node);
/// Of a direct call or a construction.
const FunctionDecl* calleeOf(const Stmt* node);
/// What parentheses, a full expression, a default argument or a default initialiser hold.
const Expr* wrappedBy(const Expr* expression);

/// What any expression holds that only passes on its value.
const Expr* valueSource(const Expr* expression);
/// The same for an object of class type that is passed on without a copy.
const Expr* objectSource(const Expr* expression);
/// The statement with which some code ends. Null for an empty block.
const Stmt* lastIn(const Stmt* code);

/// A loop of any of the four kinds. Only `body` is always there.
struct Loop {
  std::vector<const Stmt*> setup;
  const DeclStmt* conditionVariable = nullptr;
  const Expr* condition = nullptr;
  /// The variable of a loop over a range.
  const DeclStmt* element = nullptr;
  const Stmt* body = nullptr;
  const Expr* increment = nullptr;
  bool testsLast = false;
};
std::optional<Loop> asLoop(const Stmt* statement);
inline bool isLoop(const Stmt* statement) { return asLoop(statement).has_value(); }

} // namespace approxcc
