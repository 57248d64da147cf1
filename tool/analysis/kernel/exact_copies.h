#pragma once

#include "analysis/kernel/call_graph.h"

namespace approxcc {

/// Copies of functions in which no region is approximated, since a copy holds no pragma.
class ExactCopies {
public:
  ExactCopies(const Parsed& parsed, const CallGraph& graph) : parsed(parsed), graph(graph) {}

  /// Why the call cannot go to a copy. Empty if it can.
  std::string obstacleTo(const CallEdge& edge);
  /// Makes the call go to a copy wherever the function around it is copied. It has no obstacle.
  void add(const CallEdge& edge);
  /// For a call that was added, once all are.
  [[nodiscard]] Redirection redirectionOf(const CallEdge& edge) const;

private:
  struct Renaming {
    /// Of the token that `code` replaces.
    std::size_t position = 0;
    std::string code;
    /// As it is written.
    const FunctionDecl* callee = nullptr;
  };

  /// These two throw Refusal.
  [[nodiscard]] Renaming renamingOf(const CallEdge& edge) const;
  void checkCallee(const FunctionDecl* callee, std::size_t calledAt) const;
  void addCopy(const FunctionDecl* function, FunctionSet& copied, std::vector<Addition>& additions) const;

  const Parsed& parsed;
  const CallGraph& graph;
  std::map<const Expr*, std::string> obstacles;
  /// By the call's last token.
  std::map<SourceLocation, Renaming> renamings;
};

} // namespace approxcc
