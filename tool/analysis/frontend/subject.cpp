#include "analysis/frontend/subject.h"

namespace approxcc {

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
  return isWithin(sources(), location, code->getSourceRange());
}

bool Subject::follows(const Decl* declaration) const {
  return sources().isBeforeInTranslationUnit(declaration->getLocation(), code->getBeginLoc());
}

} // namespace approxcc
