#include "analysis/frontend/call_sites.h"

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

void walk(const Stmt* code, llvm::function_ref<void(const Stmt*)> visit) {
  if (!code) return;
  visit(code);
  const auto* lambda = dyn_cast<LambdaExpr>(code);
  for (const Stmt* child : childrenOf(code))
    if (!lambda || child != lambda->getBody()) walk(child, visit);
  if (isa<CXXDefaultArgExpr, CXXDefaultInitExpr>(code)) walk(wrappedBy(cast<Expr>(code)), visit);
}

} // namespace

CallSites::CallSites(const ASTContext& context) {
  DefinitionFinder finder;
  finder.TraverseAST(context);
  functions = std::move(finder.found);
  for (std::size_t done = 0; done < functions.size(); ++done) {
    const FunctionDecl* function = functions[done];
    forEachOwnNode(function, [&](const Stmt* node) {
      const FunctionDecl* callee = definitionNamedBy(node);
      if (!callee || (isLibrary(callee) && !(callee->isTemplateInstantiation() && mayRunOnDevice(function))))
        return;
      functions.insert(callee);
      uses[callee].push_back({function, node});
    });
  }
}

void forEachOwnNode(const FunctionDecl* function, llvm::function_ref<void(const Stmt*)> visit) {
  walk(function->getBody(), visit);
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function))
    for (const CXXCtorInitializer* initialiser : constructor->inits()) walk(initialiser->getInit(), visit);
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

} // namespace approxcc
