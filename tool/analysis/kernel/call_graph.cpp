#include "analysis/kernel/call_graph.h"

#include "analysis/frontend/call_sites.h"
#include "analysis/frontend/marks.h"

namespace approxcc {
namespace {

class GraphBuilder {
public:
  explicit GraphBuilder(const MarkedSource& source) : sites(source.parsed.callSites()) {
    for (const FunctionDecl* function : sites.functions)
      if (!isLibrary(function)) addCalls(function);
    for (const auto& [region, subject] : llvm::zip_equal(source.regions, source.subjects))
      if (replacesCalls(region)) addLeading(subject.function);
    llvm::copy_if(sites.functions, std::back_inserter(graph.entries),
                  [&](const FunctionDecl* function) { return isEntry(function); });
  }

  CallGraph graph;

private:
  void addCalls(const FunctionDecl* function) {
    forEachOwnNode(function, [&](const Stmt* node) {
      if (const auto* call = dyn_cast<CallExpr>(node))
        graph.calleesAt[call->getEndLoc()].insert(call->getDirectCallee() ? patternOf(call->getDirectCallee())
                                                                          : nullptr);
    });
  }

  [[nodiscard]] FunctionSet callersOf(const FunctionDecl* function) const {
    FunctionSet callers;
    for (const CallSites::Use& use : sites.usesOf(function))
      if (use.caller != function) callers.insert(use.caller);
    return callers;
  }

  void addLeading(const FunctionDecl* function) {
    if (!mayRunOnDevice(function) || !graph.leadToRegions.insert(function).second) return;
    for (const FunctionDecl* caller : callersOf(function)) addLeading(caller);
  }

  [[nodiscard]] bool isEntry(const FunctionDecl* function) const {
    if (!graph.leadToRegions.contains(function) || isLibrary(function) || !isDeviceCode(function))
      return false;
    if (function->hasAttr<CUDAGlobalAttr>()) return true;
    const FunctionSet own = callersOf(function);
    // What only the host calls, such as a reference to test against, is never approximated.
    return function->hasAttr<CUDAHostAttr>() ? own.empty() : llvm::none_of(own, mayRunOnDevice);
  }

  const CallSites& sites;
};

} // namespace

CallGraph callGraphOf(const MarkedSource& source) { return GraphBuilder(source).graph; }

} // namespace approxcc
