#include "analysis/frontend/subject.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/QualTypeNames.h>
#include <clang/Basic/SourceManager.h>

namespace approxcc {

using namespace clang;

const FunctionDecl* Subject::namedFunction() const {
  const DeclContext* scope = function;
  while (isLambdaCallOperator(scope)) scope = scope->getParent()->getParent();
  return dyn_cast<FunctionDecl>(scope);
}

const CXXRecordDecl* Subject::thisClass() const {
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(namedFunction());
  return method ? method->getParent() : nullptr;
}

bool Subject::holds(SourceLocation location) const {
  return location.isValid() &&
         context().getSourceManager().isPointWithin(location, code->getBeginLoc(), code->getEndLoc());
}

Location locate(const SourceManager& sources, SourceLocation location) {
  const PresumedLoc presumed = sources.getPresumedLoc(sources.getFileLoc(location));
  if (presumed.isInvalid()) return {};
  llvm::StringRef file = presumed.getFilename();
  file.consume_front("./");
  return {file.str(), presumed.getLine(), presumed.getColumn()};
}

bool isLibrary(const Decl* declaration) {
  const Decl* first = declaration->getCanonicalDecl();
  const auto* function = dyn_cast<FunctionDecl>(first);
  if (first->getLocation().isInvalid() ||
      (function && function->getBuiltinID() != 0 && !function->isDefined()))
    return true;
  const SourceManager& sources = first->getASTContext().getSourceManager();
  // The definition decides, because users may specialise a library's template.
  const Decl* deciding = function && function->isDefined() ? function->getDefinition() : declaration;
  return sources.isInSystemHeader(sources.getExpansionLoc(deciding->getLocation()));
}

bool isCompileTimeConstant(const VarDecl* variable) {
  const QualType element = variable->getASTContext().getBaseElementType(variable->getType());
  if (isa<ParmVarDecl>(variable) || !element.isConstQualified() || element.isVolatileQualified())
    return false;
  if (element->isPointerType()) return false;
  if (const CXXRecordDecl* record = element->getAsCXXRecordDecl(); record && record->hasMutableFields())
    return false;
  const VarDecl* definition = nullptr;
  const Expr* initialiser = variable->getAnyInitializer(definition);
  return initialiser && !initialiser->isValueDependent() && definition->evaluateValue() != nullptr;
}

std::string qualifiedTypeName(const ASTContext& context, QualType type) {
  PrintingPolicy policy(context.getLangOpts());
  policy.SuppressUnwrittenScope = true;
  policy.AnonymousTagLocations = false;
  std::string name =
      TypeName::getFullyQualifiedName(type.getCanonicalType(), context, policy, /*WithGlobalNsPrefix=*/true);
  // A leading `::` cannot reach a class that is local to a function.
  const TagDecl* tag = type.getNonReferenceType()->getPointeeOrArrayElementType()->getAsTagDecl();
  return tag && tag->getParentFunctionOrMethod() ? type.getCanonicalType().getAsString(policy) : name;
}

} // namespace approxcc
