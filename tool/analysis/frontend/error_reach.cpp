#include "analysis/frontend/parse.h"

#include <clang/AST/DynamicRecursiveASTVisitor.h>

namespace approxcc {
namespace {

/// Finds the user's declarations round each error.
class ErrorHolders : public ConstDynamicRecursiveASTVisitor {
public:
  explicit ErrorHolders(const Parsed& parsed) : parsed(parsed) {}

  bool TraverseDecl(const Decl* declaration) override {
    const bool isSkipped = declaration && !isa<TranslationUnitDecl>(declaration) &&
                           isInLibrary(parsed.sources(), declaration->getLocation());
    return isSkipped || ConstDynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool VisitDecl(const Decl* declaration) override {
    if (declaration->isImplicit() || declaration->getParentFunctionOrMethod() ||
        isa<TranslationUnitDecl, NamespaceDecl, LinkageSpecDecl, ParmVarDecl>(declaration))
      return true;
    if (declaration->isInvalidDecl()) invalid.push_back(declaration);
    for (const ParseError& error : parsed.errors)
      if (isWithin(parsed.sources(), error.location, declaration->getSourceRange()))
        holders[&error].push_back(declaration);
    return noteBody(dyn_cast<FunctionDecl>(declaration));
  }

  bool VisitLambdaExpr(const LambdaExpr* lambda) override { return noteBody(lambda->getCallOperator()); }

  /// The outermost comes first.
  std::map<const ParseError*, std::vector<const Decl*>> holders;
  std::set<const ParseError*> inBodies;
  std::vector<const Decl*> invalid;

private:
  bool noteBody(const FunctionDecl* function) {
    if (!function || !function->doesThisDeclarationHaveABody() || !function->getBody()) return true;
    for (const ParseError& error : parsed.errors)
      if (isWithin(parsed.sources(), error.location, function->getBody()->getSourceRange()))
        inBodies.insert(&error);
    return true;
  }

  const Parsed& parsed;
};

/// Null if code can use the declaration without spelling its name, as it can an operator or a library's trait.
const IdentifierInfo* nameOfUses(const Decl* declaration) {
  if (const auto* method = dyn_cast<CXXMethodDecl>(declaration); method && !method->getIdentifier())
    declaration = method->getParent();
  const auto* named = dyn_cast<NamedDecl>(declaration);
  const auto* specialization = dyn_cast<ClassTemplateSpecializationDecl>(declaration);
  if (!named || (specialization && isLibrary(specialization->getSpecializedTemplate()))) return nullptr;
  return named->getIdentifier();
}

} // namespace

void findReachOfErrors(Parsed& parsed) {
  if (parsed.errors.empty()) return;
  ErrorHolders found(parsed);
  found.TraverseDecl(parsed.context->getTranslationUnitDecl());
  const ParseError* inDeclaration = nullptr;
  for (const ParseError& error : parsed.errors) {
    const bool isPlaced = !error.isFatal && error.location.isValid();
    if (isPlaced && (isInLibrary(parsed.sources(), error.location) || found.inBodies.contains(&error)))
      continue;
    const std::vector<const Decl*>& holders = found.holders[&error];
    if (!isPlaced || error.isOfSyntax || holders.empty() || !llvm::all_of(holders, nameOfUses)) {
      parsed.fileWideError = &error;
      return;
    }
    inDeclaration = inDeclaration ? inDeclaration : &error;
    for (const Decl* holder : holders) parsed.spoiledNames.try_emplace(nameOfUses(holder), &error);
  }
  // Clang says nothing of a declaration that fails for using an invalid one.
  for (const Decl* declaration : inDeclaration ? found.invalid : std::vector<const Decl*>())
    if (const IdentifierInfo* name = nameOfUses(declaration))
      parsed.spoiledNames.try_emplace(name, inDeclaration);
    else
      parsed.fileWideError = inDeclaration;
}

const ParseError* Parsed::errorIn(llvm::ArrayRef<SourceRange> code) const {
  for (const ParseError& error : errors)
    if (llvm::any_of(code, [&](SourceRange range) { return isWithin(sources(), error.location, range); }))
      return &error;
  if (spoiledNames.empty()) return nullptr;
  for (const SourceRange range : code) {
    const TokenRange span = tokens.rangeOf(range);
    for (std::size_t i = span.begin; i < span.end; ++i)
      if (const auto spoiled = spoiledNames.find(tokens[i].getIdentifierInfo());
          spoiled != spoiledNames.end())
        return spoiled->second;
  }
  return nullptr;
}

Diagnostic explainParseError(const Parsed& parsed, const ParseError& error) {
  const Location location = parsed.locate(error.location);
  return {.location = location.line == 0 ? parsed.pragmas.front().pragma.location : location,
          .message = text("Clang, which approxcc reads code with, cannot parse this: {0}", error.message)};
}

} // namespace approxcc
