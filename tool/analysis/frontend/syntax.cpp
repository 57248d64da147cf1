#include "analysis/frontend/syntax.h"

#include <clang/AST/QualTypeNames.h>

namespace approxcc {

Location locate(const SourceManager& sources, SourceLocation location) {
  const PresumedLoc presumed = sources.getPresumedLoc(sources.getFileLoc(location));
  if (presumed.isInvalid()) return {};
  llvm::StringRef file = presumed.getFilename();
  file.consume_front("./");
  return {file.str(), presumed.getLine(), presumed.getColumn()};
}

bool isInLibrary(const SourceManager& sources, SourceLocation location) {
  return sources.isInSystemHeader(sources.getExpansionLoc(location));
}

bool isWithin(const SourceManager& sources, SourceLocation location, SourceRange range) {
  return location.isValid() && range.isValid() &&
         sources.isPointWithin(location, range.getBegin(), range.getEnd());
}

bool isLibrary(const Decl* declaration) {
  const Decl* first = declaration->getCanonicalDecl();
  const auto* function = dyn_cast<FunctionDecl>(first);
  if (first->getLocation().isInvalid() ||
      (function && function->getBuiltinID() != 0 && !function->isDefined()))
    return true;
  // The definition decides, because users may specialise a library's template.
  const Decl* deciding = function && function->isDefined() ? function->getDefinition() : declaration;
  return isInLibrary(first->getASTContext().getSourceManager(), deciding->getLocation());
}

const Decl* patternOf(const Decl* declaration) {
  const Decl* pattern = nullptr;
  if (const auto* function = dyn_cast<FunctionDecl>(declaration))
    pattern = function->getTemplateInstantiationPattern();
  else if (const auto* record = dyn_cast<CXXRecordDecl>(declaration))
    pattern = record->getTemplateInstantiationPattern();
  else if (const auto* variable = dyn_cast<VarDecl>(declaration))
    pattern = variable->getTemplateInstantiationPattern();
  return pattern ? pattern : declaration;
}

const FunctionDecl* patternOf(const FunctionDecl* function) {
  return cast<FunctionDecl>(patternOf(cast<Decl>(function)));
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

bool isShared(const VarDecl* variable) { return variable && variable->hasAttr<CUDASharedAttr>(); }

std::string qualifierOf(const DeclContext* scope) {
  if (!scope) return "::";
  const auto* space = dyn_cast<NamespaceDecl>(scope);
  return qualifierOf(scope->getParent()) +
         (space && !space->isAnonymousNamespace() ? space->getNameAsString() + "::" : "");
}

PrintingPolicy plainPolicy(const ASTContext& context) {
  PrintingPolicy policy(context.getLangOpts());
  policy.SuppressUnwrittenScope = true;
  policy.AnonymousTagLocations = false;
  return policy;
}

std::string qualifiedTypeName(const ASTContext& context, QualType type) {
  // A leading `::` cannot reach a class that is local to a function.
  const TagDecl* tag = type.getNonReferenceType()->getPointeeOrArrayElementType()->getAsTagDecl();
  if (tag && tag->getParentFunctionOrMethod())
    return type.getCanonicalType().getAsString(plainPolicy(context));
  return TypeName::getFullyQualifiedName(type.getCanonicalType(), context, plainPolicy(context),
                                         /*WithGlobalNsPrefix=*/true);
}

std::optional<ScalarType> realTypeOf(QualType type) {
  if (type->isSpecificBuiltinType(BuiltinType::Float)) return ScalarType::Float;
  if (type->isSpecificBuiltinType(BuiltinType::Double)) return ScalarType::Double;
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record && record->getName() == "__half") return ScalarType::Half;
  if (record && record->getName() == "__nv_bfloat16") return ScalarType::BFloat16;
  return std::nullopt;
}

std::vector<const CXXDestructorDecl*> destructorsOf(QualType type) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition() || record->hasTrivialDestructor()) return {};
  std::vector<const CXXDestructorDecl*> all;
  if (record->getDestructor()) all.push_back(record->getDestructor());
  for (const CXXBaseSpecifier& base : record->bases()) llvm::append_range(all, destructorsOf(base.getType()));
  for (const FieldDecl* field : record->fields()) llvm::append_range(all, destructorsOf(field->getType()));
  return all;
}

std::vector<const Stmt*> childrenOf(const Stmt* parent) {
  std::vector<const Stmt*> children;
  if (!isa<PseudoObjectExpr>(parent))
    llvm::copy_if(parent->children(), std::back_inserter(children), [](const Stmt* child) { return child; });
  return children;
}

bool anyNode(const Stmt* root, llvm::function_ref<bool(const Stmt*)> holds) {
  return root && (holds(root) ||
                  llvm::any_of(childrenOf(root), [&](const Stmt* child) { return anyNode(child, holds); }));
}

void forEachNode(const Stmt* root, llvm::function_ref<void(const Stmt*)> visit) {
  anyNode(root, [&](const Stmt* node) { return visit(node), false; });
}

bool mentions(const Stmt* root, const VarDecl* variable) {
  return anyNode(root, [&](const Stmt* node) { return variableNamedBy(node) == variable; });
}

const VarDecl* variableNamedBy(const Stmt* node) {
  const auto* expression = dyn_cast<Expr>(node);
  const auto* name = expression ? dyn_cast<DeclRefExpr>(expression->IgnoreParenImpCasts()) : nullptr;
  return name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
}

std::vector<const VarDecl*> variablesDeclaredBy(const Stmt* node) {
  std::vector<const VarDecl*> variables;
  if (const auto* statement = dyn_cast_or_null<DeclStmt>(node))
    for (const Decl* declaration : statement->decls())
      if (const auto* variable = dyn_cast<VarDecl>(declaration)) variables.push_back(variable);
  return variables;
}

const FunctionDecl* calleeOf(const Stmt* node) {
  if (const auto* construction = dyn_cast<CXXConstructExpr>(node)) return construction->getConstructor();
  const auto* call = dyn_cast<CallExpr>(node);
  return call ? call->getDirectCallee() : nullptr;
}

const Expr* wrappedBy(const Expr* expression) {
  if (const auto* parentheses = dyn_cast<ParenExpr>(expression)) return parentheses->getSubExpr();
  if (const auto* full = dyn_cast<FullExpr>(expression)) return full->getSubExpr();
  if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(expression)) return argument->getExpr();
  const auto* initialiser = dyn_cast<CXXDefaultInitExpr>(expression);
  return initialiser ? initialiser->getExpr() : nullptr;
}

const Expr* valueSource(const Expr* expression) {
  if (const auto* parameter = dyn_cast<SubstNonTypeTemplateParmExpr>(expression))
    return parameter->getReplacement();
  if (const auto* rewritten = dyn_cast<CXXRewrittenBinaryOperator>(expression))
    return rewritten->getSemanticForm();
  if (const auto* property = dyn_cast<PseudoObjectExpr>(expression)) return property->getResultExpr();
  if (const auto* opaque = dyn_cast<OpaqueValueExpr>(expression))
    return opaque->isUnique() ? opaque->getSourceExpr() : nullptr;
  if (const auto* list = dyn_cast<InitListExpr>(expression);
      list && list->getNumInits() == 1 && (list->isGLValue() || list->getType()->isScalarType()))
    return list->getInit(0);
  // A constant expression is evaluated as a whole.
  return isa<ConstantExpr>(expression) ? nullptr : wrappedBy(expression);
}

const Expr* objectSource(const Expr* expression) {
  if (const auto* literal = dyn_cast<CompoundLiteralExpr>(expression)) return literal->getInitializer();
  if (const auto* list = dyn_cast<InitListExpr>(expression); list && list->isTransparent())
    return list->getInit(0);
  const auto* conversion = dyn_cast<CastExpr>(expression);
  if (conversion && llvm::is_contained({CK_NoOp, CK_ConstructorConversion, CK_UserDefinedConversion},
                                       conversion->getCastKind()))
    return conversion->getSubExpr();
  return wrappedBy(expression);
}

const Stmt* lastIn(const Stmt* code) {
  if (const auto* block = dyn_cast_or_null<CompoundStmt>(code)) return lastIn(block->body_back());
  if (const auto* label = dyn_cast_or_null<SwitchCase>(code)) return lastIn(label->getSubStmt());
  return code;
}

std::optional<Loop> asLoop(const Stmt* statement) {
  if (const auto* loop = dyn_cast<ForStmt>(statement))
    return Loop{{loop->getInit()}, loop->getConditionVariableDeclStmt(),
                loop->getCond(),   nullptr,
                loop->getBody(),   loop->getInc()};
  if (const auto* loop = dyn_cast<WhileStmt>(statement))
    return Loop{{}, loop->getConditionVariableDeclStmt(), loop->getCond(), nullptr, loop->getBody()};
  if (const auto* loop = dyn_cast<DoStmt>(statement))
    return Loop{.condition = loop->getCond(), .body = loop->getBody(), .testsLast = true};
  const auto* loop = dyn_cast<CXXForRangeStmt>(statement);
  if (!loop) return std::nullopt;
  const std::vector<const Stmt*> setup = {loop->getInit(), loop->getRangeStmt(), loop->getBeginStmt(),
                                          loop->getEndStmt()};
  return Loop{setup, nullptr, loop->getCond(), loop->getLoopVarStmt(), loop->getBody(), loop->getInc()};
}

} // namespace approxcc
