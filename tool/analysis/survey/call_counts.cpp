#include "analysis/survey/call_counts.h"

#include "analysis/frontend/call_sites.h"

namespace approxcc {
namespace {

bool isKernel(const FunctionDecl* function) { return function->hasAttr<CUDAGlobalAttr>(); }

/// What the name of a library's kernel shows of the functor that it was given.
std::string ownerOf(const FunctionDecl* function) {
  const FunctionDecl* named = wholeOf(function).namedFunction();
  if (const auto* method = dyn_cast<CXXMethodDecl>(function); method && named == function)
    return method->getParent()->getNameAsString();
  return named ? named->getNameAsString() : "";
}

class Graph {
public:
  Graph(const Parsed& parsed, RoughCosts& costs, const Weights& weights) : costs(costs), weights(weights) {
    for (const FunctionDecl* function : parsed.callSites().functions) {
      if (isLibrary(function) || !isDeviceCode(function)) continue;
      visit(function);
      if (!isKernel(function)) continue;
      if (++namesakes[function->getNameAsString()] == 1) kernels.push_back(function->getNameAsString());
    }
  }

  llvm::MapVector<const FunctionDecl*, double> counts() {
    llvm::MapVector<const FunctionDecl*, double> found;
    for (const FunctionDecl* function : llvm::reverse(calleesFirst))
      found[function] = isEntry(function) ? countOfEntry(function) : 0;
    for (auto& [function, count] : found)
      for (const auto& [callee, times] : calls[function])
        found[callee] = std::min(found[callee] + (count * times), RoughCosts::kMost);
    return found;
  }

private:
  void visit(const FunctionDecl* function) {
    if (!calls.try_emplace(function).second) return;
    llvm::MapVector<const FunctionDecl*, double> own;
    costs.forEachCall(function->getBody(), 1, [&](const FunctionDecl* callee, double times) {
      if (callee != function) own[callee] += times;
    });
    for (const FunctionDecl* callee : llvm::make_first_range(own)) called.insert(callee), visit(callee);
    calls[function] = own.takeVector();
    calleesFirst.push_back(function);
  }

  /// Beside kernels, these are functors that a library runs, and what other files may call.
  [[nodiscard]] bool isEntry(const FunctionDecl* function) const {
    if (isKernel(function)) return true;
    if (weights.isRelocatable && function->isExternallyVisible() && !function->isInlined() &&
        !function->isTemplateInstantiation() && !isLibrary(function))
      return !called.contains(function) || weights.secondsOfOthers;
    return !called.contains(function) && (function->getOverloadedOperator() == OO_Call || kernels.empty());
  }

  double countOfEntry(const FunctionDecl* function) {
    if (!weights.secondsOfKernel) return 1;
    const std::string name = function->getNameAsString();
    const double seconds = isKernel(function) ? weights.secondsOfKernel(name) / namesakes[name]
                                              : weights.secondsOfOthers(ownerOf(function), kernels);
    return seconds / weights.costOf(costs.of(function).work + Work{1});
  }

  RoughCosts& costs;
  const Weights& weights;
  llvm::DenseMap<const FunctionDecl*, llvm::SmallVector<std::pair<const FunctionDecl*, double>, 0>> calls;
  llvm::DenseSet<const FunctionDecl*> called;
  std::vector<const FunctionDecl*> calleesFirst;
  std::vector<std::string> kernels;
  std::map<std::string, unsigned> namesakes;
};

} // namespace

void addCallees(const Stmt* code, RoughCosts& costs, llvm::DenseSet<const FunctionDecl*>& reached) {
  costs.forEachCall(code, 1, [&](const FunctionDecl* callee, double /*times*/) {
    if (reached.insert(callee).second) addCallees(callee->getBody(), costs, reached);
  });
}

llvm::MapVector<const FunctionDecl*, double> callCounts(const Parsed& parsed, const Marks& marks,
                                                        RoughCosts& costs, const Weights& weights) {
  llvm::DenseSet<const FunctionDecl*> inRegions;
  for (const Mark& mark : marks.byPragma)
    for (const Subject& subject : mark.subjects) addCallees(subject.code, costs, inRegions);
  auto counts = Graph(parsed, costs, weights).counts();
  counts.remove_if([&](const auto& entry) { return inRegions.contains(entry.first); });
  return counts;
}

} // namespace approxcc
