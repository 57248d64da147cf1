#pragma once

#include "analysis/frontend/call_sites.h"
#include "analysis/frontend/subject.h"

#include <clang/AST/ParentMap.h>

namespace approxcc {

/// Whether the node is `threadIdx.x` or one of its two kin.
bool isThreadIndex(const Stmt* node);

/// Whether code that stands after the region, in its function, can run before it.
bool mayRepeat(const Subject& subject);

/// Decides whether a variable may differ between the threads of a block when they reach a region.
///
/// It may if a chain leads to it from `threadIdx` or from an effect: through initialisers, changes and the conditions
/// over those, and from arguments to parameters. The order of statements is ignored, which errs towards "it may".
/// Loads from one address count as equal, as they are in a program with no race.
class Uniformity {
public:
  /// `leftVarying` are the locals in which the region itself leaves different values.
  Uniformity(const Subject& subject, const CallSites& sites, std::set<const ValueDecl*> leftVarying)
      : subject(subject), sites(sites), leftVarying(std::move(leftVarying)) {}

  /// Null stands for `this`.
  bool mayVary(const ValueDecl* variable);
  bool mayVary(const FunctionDecl* owner, const Stmt* code);

private:
  bool variableVaries(const ValueDecl* declaration);
  bool changeVaries(const FunctionDecl* owner, const VarDecl* variable, const DeclRefExpr* name);
  /// Of the conditions between `node` and the statement that holds `scope`.
  bool controlVaries(const FunctionDecl* owner, const Stmt* node, SourceLocation scope);
  /// A null `parameter` stands for `this`.
  bool argumentVaries(const FunctionDecl* function, const ParmVarDecl* parameter);
  bool codeVaries(const FunctionDecl* owner, const Stmt* code);
  bool readsThread(const Stmt* node);
  const ParentMap& parentsIn(const FunctionDecl* function);

  const Subject& subject;
  const CallSites& sites;
  const std::set<const ValueDecl*> leftVarying;
  /// What the current question has looked at: variables, callees, and the objects of methods.
  std::set<const Decl*> followed, followedObjects;
  std::map<const FunctionDecl*, ParentMap> parents;
};

} // namespace approxcc
