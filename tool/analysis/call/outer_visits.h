#pragma once

#include "analysis/call/scalar.h"
#include "analysis/frontend/syntax.h"

#include <map>
#include <set>

namespace approxcc {

/// Notes which memory outside the region each expression leads to, in each turn of the loops round it.
class OuterVisits {
public:
  /// A chain of calls from the region's own code, which is 0.
  using Path = int;
  static constexpr Path kNeverCalled = -1;
  /// An outer object, and bytes from its start.
  using Spot = std::pair<int, std::int64_t>;

  struct Visits {
    /// By their bodies, from the outermost. Those of the callers are among them.
    std::vector<const Stmt*> loops;
    std::map<std::vector<int>, Spot> byTurns;
    bool varies = false;
    /// False if the place is not known for some turn.
    bool isComplete = true;
  };

  void enter(const Expr* call);
  void leave() { path = callers[path]; }
  [[nodiscard]] Path current() const { return path; }
  void returnTo(Path earlier) { path = earlier; }
  void enterLoop(const Stmt* body);
  void endTurn() { ++turns.back(); }
  /// `isUnrolled` says that no call has more turns than were seen.
  void leaveLoop(bool isUnrolled);
  void note(const Expr* expression, const std::vector<Target>& targets);

  /// For a call through a pointer.
  void noteCallee(const Expr* call, const FunctionDecl* function);

  /// Null unless that call always goes to one function.
  [[nodiscard]] const FunctionDecl* pointedCallee(Path of, const Expr* call) const;
  [[nodiscard]] Path callee(Path caller, const Expr* call) const;
  /// Null if it never leads outside.
  [[nodiscard]] const Visits* find(Path of, const Expr* expression) const;
  /// Whether its code leads outside or calls through a pointer, and so may differ from that of another call.
  [[nodiscard]] bool isParticular(Path of) const { return particular.contains(of); }
  [[nodiscard]] bool isUnrolled(const Stmt* body) const { return !summarised.contains(body); }
  /// The objects of the expressions that lead to several places.
  [[nodiscard]] std::set<int> indexedObjects() const;

private:
  void markParticular();

  Path path = 0;
  std::vector<Path> callers = {0};
  std::map<std::pair<Path, const Expr*>, Path> paths;
  std::vector<const Stmt*> loops;
  std::vector<int> turns;
  std::map<std::pair<Path, const Expr*>, Visits> visits;
  std::map<std::pair<Path, const Expr*>, const FunctionDecl*> pointedCallees;
  std::set<Path> particular;
  std::set<const Stmt*> summarised;
};

} // namespace approxcc
