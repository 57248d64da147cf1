#include "analysis/frontend/syntax.h"

#include <clang/AST/QualTypeNames.h>

namespace approxcc {
namespace {

/// The 16-bit type whose bits a function turns into a float, if it computes nothing else.
std::optional<ScalarType> typeWidenedBy(const FunctionDecl* conversion) {
  std::vector<ScalarType> widenings;
  bool doesMore = false;
  llvm::SetVector<const FunctionDecl*> functions;
  functions.insert(conversion);
  for (std::size_t done = 0; done < functions.size();)
    forEachNode(functions[done++]->getBody(), [&](const Stmt* node) {
      if (const FunctionDecl* callee = calleeOf(node); callee && !isLibrary(callee)) {
        functions.insert(callee);
      } else if (callee) {
        const std::string name = callee->getNameAsString();
        if (name == "__half2float")
          widenings.push_back(ScalarType::Half);
        else if (name == "__bfloat162float")
          widenings.push_back(ScalarType::BFloat16);
        else
          doesMore |= isa<CallExpr>(node) && name != "memcpy" && !llvm::StringRef(name).contains("_as_");
      } else if (const auto* binary = dyn_cast<BinaryOperator>(node);
                 binary && binary->getOpcode() != BO_Assign) {
        const auto* distance = dyn_cast<IntegerLiteral>(binary->getRHS()->IgnoreParenImpCasts());
        const bool shiftsUp = (binary->getOpcode() == BO_Shl || binary->getOpcode() == BO_ShlAssign) &&
                              distance && distance->getValue() == 16;
        if (shiftsUp) widenings.push_back(ScalarType::BFloat16);
        doesMore |= !shiftsUp;
      } else if (const auto* unary = dyn_cast<UnaryOperator>(node)) {
        doesMore |= unary->getOpcode() != UO_Deref && unary->getOpcode() != UO_AddrOf;
      } else {
        const auto* change = dyn_cast<CastExpr>(node);
        doesMore |= isa<IfStmt, ConditionalOperator, AsmStmt>(node) ||
                    (change && change->getCastKind() == CK_IntegralToFloating &&
                     !isa<IntegerLiteral>(change->getSubExpr()));
      }
    });
  return !doesMore && widenings.size() == 1 ? std::optional(widenings.front()) : std::nullopt;
}

/// Whether each pointer in a constant leads to a function or to another constant.
bool leadsToConstants(const APValue& value) {
  if (value.isArray())
    return llvm::all_of(llvm::seq(value.getArrayInitializedElts()),
                        [&](unsigned i) { return leadsToConstants(value.getArrayInitializedElt(i)); });
  const auto* base = value.isLValue() ? value.getLValueBase().dyn_cast<const ValueDecl*>() : nullptr;
  const auto* variable = dyn_cast_or_null<VarDecl>(base);
  return isa_and_nonnull<FunctionDecl>(base) ||
         (variable && !variable->getType()->getBaseElementTypeUnsafe()->isPointerType() &&
          isCompileTimeConstant(variable));
}

} // namespace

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
  if (element->isPointerType() && variable->hasLocalStorage()) return false;
  if (const CXXRecordDecl* record = element->getAsCXXRecordDecl(); record && record->hasMutableFields())
    return false;
  const VarDecl* definition = nullptr;
  const Expr* initialiser = variable->getAnyInitializer(definition);
  if (!initialiser || initialiser->isValueDependent() || !definition->evaluateValue()) return false;
  return !element->isPointerType() || leadsToConstants(*definition->evaluateValue());
}

bool isOfGroups(const NamedDecl* declaration) {
  return declaration && isLibrary(declaration) &&
         declaration->getQualifiedNameAsString().starts_with("cooperative_groups::");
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
  return isClassRoundBits(type) ? realTypeOfBits(*record->getDefinition()->field_begin()) : std::nullopt;
}

bool isClassRoundBits(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  record = record ? record->getDefinition() : nullptr;
  return record && !record->field_empty() && realTypeOfBits(*record->field_begin());
}

std::optional<ScalarType> realTypeOfBits(const FieldDecl* field) {
  if (!field || field->isBitField() || !field->getType()->isSpecificBuiltinType(BuiltinType::UShort))
    return std::nullopt;
  const auto* record = cast<CXXRecordDecl>(field->getParent());
  if (!llvm::hasSingleElement(record->fields()) || record->getNumBases() != 0 || isLibrary(record) ||
      !record->isTriviallyCopyable())
    return std::nullopt;
  for (const CXXMethodDecl* method : record->methods())
    if (isa<CXXConversionDecl>(method) && method->getReturnType()->isSpecificBuiltinType(BuiltinType::Float))
      return typeWidenedBy(method);
  return std::nullopt;
}

bool holdsPointer(QualType type) {
  type = type->getBaseElementTypeUnsafe()->getCanonicalTypeInternal();
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition()) return type->isPointerType() || type->isReferenceType();
  return llvm::any_of(record->fields(),
                      [](const FieldDecl* field) { return holdsPointer(field->getType()); }) ||
         llvm::any_of(record->bases(),
                      [](const CXXBaseSpecifier& base) { return holdsPointer(base.getType()); });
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
