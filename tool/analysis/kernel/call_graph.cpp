#include "analysis/kernel/call_graph.h"

#include "analysis/frontend/marks.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>

namespace approxcc {
namespace {

class DefinitionFinder : public ConstDynamicRecursiveASTVisitor {
public:
  DefinitionFinder() { ShouldVisitTemplateInstantiations = true; }

  bool TraverseDecl(const Decl* declaration) override {
    if (!declaration || (!isa<TranslationUnitDecl>(declaration) && isLibrary(declaration))) return true;
    const auto* function = dyn_cast<FunctionDecl>(declaration);
    if (function && function->isDependentContext()) return true;
    if (function && function->doesThisDeclarationHaveABody() && !function->isInvalidDecl())
      found.insert(function);
    return ConstDynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool TraverseLambdaExpr(const LambdaExpr* lambda) override {
    const FunctionTemplateDecl* generic = lambda->getDependentCallOperator();
    if (!generic) return found.insert(lambda->getCallOperator()), TraverseStmt(lambda->getBody());
    for (const FunctionDecl* instantiation : generic->specializations()) TraverseDecl(instantiation);
    return true;
  }

  llvm::SetVector<const FunctionDecl*> found;
};

/// A lambda's body is a function of its own.
void forEachOwnNode(const Stmt* code, llvm::function_ref<void(const Stmt*)> visit) {
  if (!code) return;
  visit(code);
  const auto* lambda = dyn_cast<LambdaExpr>(code);
  for (const Stmt* child : childrenOf(code))
    if (!lambda || child != lambda->getBody()) forEachOwnNode(child, visit);
  if (isa<CXXDefaultArgExpr, CXXDefaultInitExpr>(code)) forEachOwnNode(wrappedBy(cast<Expr>(code)), visit);
}

const FunctionDecl* definitionNamedBy(const Stmt* node) {
  const Decl* named = nullptr;
  if (const auto* name = dyn_cast<DeclRefExpr>(node)) named = name->getDecl();
  if (const auto* member = dyn_cast<MemberExpr>(node)) named = member->getMemberDecl();
  if (const auto* made = dyn_cast<CXXConstructExpr>(node)) named = made->getConstructor();
  const auto* function = dyn_cast_or_null<FunctionDecl>(named);
  return function ? function->getDefinition() : nullptr;
}

bool mayRunOnDevice(const FunctionDecl* function) {
  return isDeviceCode(function) || (function->hasAttr<CUDADeviceAttr>() && !isLambdaCallOperator(function));
}

class GraphBuilder {
public:
  explicit GraphBuilder(const MarkedSource& source) {
    DefinitionFinder finder;
    finder.TraverseAST(*source.parsed.context);
    functions = std::move(finder.found);
    for (std::size_t done = 0; done < functions.size();) addCalls(functions[done++]);
    for (const auto& [region, subject] : llvm::zip_equal(source.regions, source.subjects))
      if (replacesCalls(region)) addLeading(subject.function);
    llvm::copy_if(functions, std::back_inserter(graph.entries),
                  [&](const FunctionDecl* function) { return isEntry(function); });
  }

  CallGraph graph;

private:
  void addCalls(const FunctionDecl* function) {
    const bool isUsers = !isLibrary(function);
    const auto visit = [&](const Stmt* node) {
      if (const auto* call = dyn_cast<CallExpr>(node); call && isUsers)
        graph.calleesAt[call->getEndLoc()].insert(call->getDirectCallee() ? patternOf(call->getDirectCallee())
                                                                          : nullptr);
      const FunctionDecl* callee = definitionNamedBy(node);
      if (!callee || callee == function) return;
      // Only a library's templates can call back into the user's code.
      if (isLibrary(callee) && !(callee->isTemplateInstantiation() && mayRunOnDevice(function))) return;
      functions.insert(callee);
      callers[callee].insert(function);
    };
    forEachOwnNode(function->getBody(), visit);
    if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function))
      for (const CXXCtorInitializer* initialiser : constructor->inits())
        forEachOwnNode(initialiser->getInit(), visit);
  }

  void addLeading(const FunctionDecl* function) {
    if (!mayRunOnDevice(function) || !graph.leadToRegions.insert(function).second) return;
    for (const FunctionDecl* caller : callers.lookup(function)) addLeading(caller);
  }

  [[nodiscard]] bool isEntry(const FunctionDecl* function) const {
    if (!graph.leadToRegions.contains(function) || isLibrary(function) || !isDeviceCode(function))
      return false;
    if (function->hasAttr<CUDAGlobalAttr>()) return true;
    const FunctionSet own = callers.lookup(function);
    // What only the host calls, such as a reference to test against, is never approximated.
    return function->hasAttr<CUDAHostAttr>() ? own.empty() : llvm::none_of(own, mayRunOnDevice);
  }

  llvm::SetVector<const FunctionDecl*> functions;
  llvm::DenseMap<const FunctionDecl*, FunctionSet> callers;
};

} // namespace

CallGraph callGraphOf(const MarkedSource& source) { return GraphBuilder(source).graph; }

} // namespace approxcc
