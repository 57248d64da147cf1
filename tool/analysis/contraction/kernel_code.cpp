#include "analysis/contraction/kernel_code.h"

#include "analysis/frontend/templates.h"

#include <clang/AST/RecordLayout.h>

namespace approxcc::contraction {
namespace {

/// Expanding stops at this size, which only locals that square their length each time reach.
constexpr std::size_t kLongestExpansion = 4000;

bool isPath(const Code& code) {
  return code.kind == Kind::Name || (code.is(Kind::Member, ".") && isPath(code.operand(0)));
}

/// Of the class's one member that holds a pointer, if that is a pointer itself. `record` may be null.
std::optional<CharUnits> offsetOfPointer(const CXXRecordDecl* record) {
  if (!record || record->isUnion() || record->getNumVBases() != 0) return std::nullopt;
  const ASTContext& context = record->getASTContext();
  const ASTRecordLayout& layout = context.getASTRecordLayout(record);
  std::vector<std::optional<CharUnits>> offsets;
  for (const CXXBaseSpecifier& base : record->bases()) {
    if (!holdsPointer(base.getType())) continue;
    const CXXRecordDecl* part = base.getType()->getAsCXXRecordDecl();
    const std::optional<CharUnits> inner = offsetOfPointer(part);
    offsets.push_back(inner ? std::optional(layout.getBaseClassOffset(part) + *inner) : inner);
  }
  for (const FieldDecl* field : record->fields())
    if (field->getType()->isObjectPointerType())
      offsets.emplace_back(context.toCharUnitsFromBits(layout.getFieldOffset(field->getFieldIndex())));
    else if (holdsPointer(field->getType()))
      offsets.emplace_back();
  return offsets.size() == 1 ? offsets.front() : std::nullopt;
}

/// Of `int row; row = ...;`: a statement of the declaration's own block sets it before any other use, and nothing else does.
const Expr* onlyAssignedValue(const Stmt* block, const VarDecl* local) {
  if (local->hasInit() || !local->hasLocalStorage() ||
      !(local->getType()->isIntegerType() || local->getType()->isPointerType()))
    return nullptr;
  const auto usesIt = [&](const Stmt* statement) {
    return anyNode(statement, [&](const Stmt* node) { return variableNamedBy(node) == local; });
  };
  const auto statements = cast<CompoundStmt>(block)->body();
  const auto* first = llvm::find_if(statements, usesIt);
  if (first == statements.end()) return nullptr;
  const auto* assignment = dyn_cast<BinaryOperator>(bare(*first));
  const auto changesIt = [&](const Stmt* statement) {
    return llvm::is_contained(writesOf(statement).variables, local);
  };
  const auto jumpsIn = [](const Stmt* node) { return isa<LabelStmt, SwitchCase>(node); };
  if (!assignment || assignment->getOpcode() != BO_Assign || variableNamedBy(assignment->getLHS()) != local ||
      usesIt(assignment->getRHS()) || !writesOf(assignment->getRHS()).empty() ||
      std::any_of(first + 1, statements.end(), changesIt) || anyNode(block, jumpsIn))
    return nullptr;
  return assignment->getRHS();
}

} // namespace

KernelCode::KernelCode(const Parsed& parsed, const Subject& kernel, Location pragma)
    : parsed(parsed), subject(kernel), pragma(std::move(pragma)) {
  for (const auto& [name, argument] : templateBindings(kernel)) {
    if (argument.getKind() == TemplateArgument::Type) {
      checkNameable(argument.getAsType());
      const std::string type = qualifiedTypeName(context(), argument.getAsType());
      templateValues[name] =
          token(type.find(' ') == std::string::npos ? type : text("::approxcc::matrix::Same<{0}>", type));
    } else if (argument.getKind() == TemplateArgument::Integral) {
      const bool isPlain = argument.getIntegralType()->isSpecificBuiltinType(BuiltinType::Int) &&
                           argument.getAsIntegral().isNonNegative();
      templateValues[name] = literal(isPlain ? llvm::toString(argument.getAsIntegral(), 10)
                                             : integerArgument(context(), argument));
    } else {
      refuse(nullptr, "its template parameter '{0}' is neither a type nor an integer", name);
    }
  }
  for (const ParmVarDecl* parameter : function()->parameters())
    variables[parameter->getNameAsString()].push_back(parameter);
  forEachNode(body(), [&](const Stmt* node) {
    if (const auto* statement = dyn_cast<DeclStmt>(node))
      for (const Decl* declaration : statement->decls()) {
        if (const auto* local = dyn_cast<VarDecl>(declaration))
          variables[local->getNameAsString()].push_back(local);
        if (const auto* type = dyn_cast<TypeDecl>(declaration)) localTypes[type->getNameAsString()] = type;
      }
    if (isa<CompoundStmt>(node))
      for (const Stmt* statement : childrenOf(node))
        for (const VarDecl* local : variablesDeclaredBy(statement))
          if (const Expr* value = onlyAssignedValue(node, local)) assignedValues[local] = value;
    if (const auto* cast = dyn_cast<ExplicitCastExpr>(node)) noteCastType(cast);
    if (targetOf(node) || isa<UnaryOperator, AsmStmt>(node))
      for (const VarDecl* written : writesOf(node).variables) changed.insert(written);
  });
}

KernelCode KernelCode::with(Replacements replaced) const {
  KernelCode changedKernel = *this;
  changedKernel.replacements = std::move(replaced);
  changedKernel.known.clear();
  return changedKernel;
}

KernelCode KernelCode::withStrideLoop(const ForStmt* loop) const {
  KernelCode changedKernel = *this;
  changedKernel.striding = loop;
  changedKernel.changed.erase(variablesDeclaredBy(loop->getInit()).front());
  return changedKernel;
}

void KernelCode::noteCastType(const ExplicitCastExpr* cast) {
  const TokenRange range = parsed.tokens.rangeOf(cast->getTypeInfoAsWritten()->getTypeLoc().getSourceRange());
  Code written{Kind::Other, withTemplateValues(parsed.tokens.words(range))};
  if (llvm::all_of(written.parts, [](const Code& leaf) { return leaf.kind == Kind::Type; }) ||
      llvm::is_contained({"*", "&"}, written.parts.back().token))
    return;
  // The locals that it names need not be declared where it is used.
  if (llvm::is_contained(written.tokens(), "decltype"))
    written = token(nameOf(cast->getType().getCanonicalType().getUnqualifiedType()));
  castTypes[range.begin] = {range.end, {Kind::Type, {written}, spell(written)}};
}

std::optional<TypeClass> KernelCode::typeNamed(const Code& path) const {
  const std::vector<std::string> name = path.tokens();
  // A template's argument that is no keyword.
  if (path.kind == Kind::Syntax && path.token.starts_with("::")) return TypeClass::Other;
  if (path.leaves().front()->kind != Kind::Name || variable(name.front())) return std::nullopt;
  std::vector<const NamedDecl*> found = outerDeclarations(name.front());
  if (const auto local = localTypes.find(name.front()); local != localTypes.end()) found = {local->second};
  for (std::size_t i = 2; i < name.size() && !found.empty(); i += 2) {
    const auto* scope = dyn_cast<DeclContext>(found.front()->getUnderlyingDecl());
    found.clear();
    if (scope) llvm::append_range(found, scope->getPrimaryContext()->lookup(&context().Idents.get(name[i])));
  }
  const auto* type = found.empty() ? nullptr : dyn_cast<TypeDecl>(found.front()->getUnderlyingDecl());
  return type ? std::optional(classOf(context().getTypeDeclType(type))) : std::nullopt;
}

void KernelCode::checkNameable(QualType type) const {
  const TagDecl* tag = type->getPointeeOrArrayElementType()->getAsTagDecl();
  if (!tag) return;
  const TagDecl* whole = tag->getDefinition() ? tag->getDefinition() : tag;
  if (!tag->getIdentifier() || tag->getParentFunctionOrMethod() || !subject.follows(whole))
    refuse(nullptr,
           "its template argument '{0}' cannot be named where the kernel is defined; define that type "
           "before the kernel",
           type.getAsString());
  if (const auto* specialization = dyn_cast<ClassTemplateSpecializationDecl>(tag))
    for (const TemplateArgument& argument : specialization->getTemplateArgs().asArray())
      if (argument.getKind() == TemplateArgument::Type) checkNameable(argument.getAsType());
}

Location KernelCode::locationOf(const Stmt* node) const {
  return node ? parsed.locate(bare(node)->getBeginLoc()) : pragma;
}

std::vector<Code> KernelCode::withTemplateValues(const std::vector<std::string>& tokens) const {
  std::vector<Code> leaves = leavesOf(tokens);
  for (Code& leaf : leaves)
    if (leaf.kind == Kind::Name && templateValues.contains(leaf.token)) leaf = templateValues.at(leaf.token);
  return leaves;
}

std::vector<Code> KernelCode::leavesIn(TokenRange range) const {
  const auto cast = castTypes.lower_bound(range.begin);
  if (cast == castTypes.end() || cast->second.first > range.end)
    return withTemplateValues(parsed.tokens.words(range));
  std::vector<Code> leaves = withTemplateValues(parsed.tokens.words({range.begin, cast->first}));
  leaves.push_back(cast->second.second);
  llvm::append_range(leaves, leavesIn({cast->second.first, range.end}));
  return leaves;
}

const Code& KernelCode::codeOf(const Stmt* node) const {
  const auto [entry, isNew] = known.try_emplace(node);
  if (isNew)
    entry->second = readCode(node, {[&](const Stmt* part) { return rangeOf(part); },
                                    [&](TokenRange range) { return leavesIn(range); }, &replacements});
  return entry->second;
}

Code KernelCode::codeOf(const ClauseTokens& tokens) const {
  std::vector<std::string> spellings;
  for (const ClauseToken& token : tokens) spellings.push_back(token.spelling);
  return parseExpression(withTemplateValues(spellings), [&](const Code& name) { return typeNamed(name); });
}

Code KernelCode::statementOf(const Stmt* statement) const {
  const std::string last = codeOf(statement).tokens().back();
  return codeOf(statement) + code(last == ";" || (last == "}" && !isa<Expr>(statement)) ? "" : ";");
}

std::string KernelCode::nameOf(QualType type) const {
  const std::string name = qualifiedTypeName(context(), type);
  return name.find_first_of("([") == std::string::npos ? name : text("::approxcc::matrix::Same<{0}>", name);
}

Code KernelCode::converted(const Code& value, QualType type) const {
  return {.kind = Kind::Cast,
          .parts = {code("static_cast < " + nameOf(type.getUnqualifiedType()) + " > ("), value, code(")")},
          .type = classOf(type)};
}

std::vector<Step> KernelCode::stepsOf(const DeclStmt* declaration,
                                      llvm::function_ref<Code(const Code&)> transformed) const {
  std::vector<Step> steps;
  Step whole{.declares = true, .location = locationOf(declaration)};
  bool isPartable = true;
  for (const Decl* one : declaration->decls()) {
    const auto* local = dyn_cast<VarDecl>(one);
    whole.defines.insert(local && !isa<DecompositionDecl>(one) ? local->getNameAsString() : kEverything);
    isPartable = isPartable && local && local->hasLocalStorage() && local->getType()->isScalarType() &&
                 local->getInitStyle() == VarDecl::CInit && !local->getType()->isEnumeralType();
    if (!isPartable) continue;
    const std::string name = local->getNameAsString();
    const Code value = local->hasInit() ? transformed(codeOf(local->getInit())) : Code();
    steps.push_back(
        declaring((local->isConstexpr() ? "constexpr " : "") + nameOf(local->getType()), name, value));
    steps.back().location = whole.location;
  }
  if (isPartable) return steps;
  whole.declares = !whole.defines.contains(kEverything);
  whole.code = transformed(codeOf(declaration));
  return {whole};
}

const VarDecl* KernelCode::variable(const std::string& name) const {
  const auto found = variables.find(name);
  return found == variables.end() ? nullptr : found->second.front();
}

const Expr* KernelCode::firstValueOf(const VarDecl* local) const {
  const auto assigned = assignedValues.find(local);
  return assigned == assignedValues.end() ? local->getInit() : assigned->second;
}

bool KernelCode::isFixed(const std::string& name) const {
  const VarDecl* local = variable(name);
  if (assignedValues.contains(local)) return variables.at(name).size() == 1;
  return local && variables.at(name).size() == 1 && !isa<ParmVarDecl>(local) && !isChanged(local) &&
         local->hasInit() && local->getInitStyle() == VarDecl::CInit &&
         !isa<InitListExpr>(local->getInit()) &&
         (local->getType()->isScalarType() || realTypeOf(local->getType())) &&
         !namesIn(codeOf(local->getInit())).contains(name);
}

bool KernelCode::isSteadyParameter(const std::string& name) const {
  return isa_and_nonnull<ParmVarDecl>(variable(name)) && variables.at(name).size() == 1 &&
         !isChanged(variable(name));
}

std::vector<const NamedDecl*> KernelCode::outerDeclarations(const std::string& name) const {
  std::vector<const NamedDecl*> found;
  const DeclarationName key(&context().Idents.get(name));
  for (const DeclContext* scope = function()->getParent(); scope && found.empty();
       scope = scope->getParent()) {
    if (!scope->isFileContext()) continue;
    llvm::append_range(found, scope->lookup(key));
    for (const UsingDirectiveDecl* directive : scope->using_directives())
      llvm::append_range(found, directive->getNominatedNamespace()->lookup(key));
  }
  return found;
}

Code KernelCode::expanded(const Code& piece, llvm::function_ref<bool(const VarDecl*)> expands) const {
  Code result = piece;
  for (Code last; result != last && result.leaves().size() < kLongestExpansion;) {
    last = result;
    result = substituted(last, [&](const Code& node) -> std::optional<Code> {
      const std::string& name = node.token;
      if (node.kind != Kind::Name || !isFixed(name) || (expands && !expands(variable(name))))
        return std::nullopt;
      const Expr* value = firstValueOf(variable(name));
      const QualType type = variable(name)->getType().getUnqualifiedType();
      if (type->isPointerType() ||
          context().hasSameUnqualifiedType(type, value->IgnoreUnlessSpelledInSource()->getType()))
        return parenthesised(codeOf(value));
      return converted(codeOf(value), type);
    });
  }
  return result;
}

QualType KernelCode::typeOf(const Code& path) const {
  if (path.is(Kind::Member, ".")) {
    const QualType whole = typeOf(path.operand(0));
    const RecordDecl* record = whole.isNull() ? nullptr : whole->getAsRecordDecl();
    const auto* field =
        record ? record->lookup(&context().Idents.get(path.tokens().back())).find_first<FieldDecl>()
               : nullptr;
    return field ? field->getType() : QualType();
  }
  if (path.kind != Kind::Name) return {};
  if (const VarDecl* local = variable(path.token)) {
    const auto isSame = [&](const VarDecl* other) {
      return context().hasSameUnqualifiedType(local->getType(), other->getType());
    };
    return llvm::all_of(variables.at(path.token), isSame) ? local->getType() : QualType();
  }
  const std::vector<const NamedDecl*> outer = outerDeclarations(path.token);
  return outer.size() == 1 && isa<ValueDecl>(outer.front()) ? cast<ValueDecl>(outer.front())->getType()
                                                            : QualType();
}

std::optional<Element> KernelCode::elementOf(const Code& access) const {
  const std::optional<Subscripted> parts = asSubscripted(access);
  if (!parts) return std::nullopt;
  Code path = withoutParentheses(parts->base);
  while (isSum(path)) path = withoutParentheses(path.operand(0));
  Element element{typeOf(path)};
  if (element.type.isNull() || (element.type->isArrayType() && variable(path.tokens().front())))
    return std::nullopt;
  for (std::size_t i = 0; i < parts->subscripts.size(); ++i) {
    const ArrayType* array = context().getAsArrayType(element.type);
    if (!array && !element.type->isPointerType()) return std::nullopt;
    element.isFlat &= i == 0 || array;
    element.type = array ? array->getElementType() : element.type->getPointeeType();
  }
  const bool isNumber =
      realTypeOf(element.type) || (element.type->isBuiltinType() && element.type->isIntegerType());
  if (!isNumber || element.type.isVolatileQualified()) return std::nullopt;
  element.type = element.type.getUnqualifiedType();
  return element;
}

Code KernelCode::arrayOf(const Code& piece) const {
  if (!isPath(piece)) {
    for (const Code& part : piece.parts)
      if (Code array = arrayOf(part); !array.empty()) return array;
    return {};
  }
  const VarDecl* root = variable(piece.tokens().front());
  if (isa_and_nonnull<ParmVarDecl>(root))
    return !typeOf(piece).isNull() && typeOf(piece)->isObjectPointerType() ? piece : Code();
  // A local that leads to memory, or holds what was loaded from it.
  if (!root || !firstValueOf(root) || root->getType()->isIntegerType()) return {};
  const auto isEarlier = [&](const std::string& name) {
    return !variable(name) || parsed.sources().isBeforeInTranslationUnit(
                                  variable(name)->getLocation(),
                                  root->hasInit() ? root->getLocation() : firstValueOf(root)->getBeginLoc());
  };
  const Code& value = codeOf(firstValueOf(root));
  return llvm::all_of(namesIn(value), isEarlier) ? arrayOf(value) : Code();
}

Code KernelCode::accessedArrayOf(const Code& piece) const {
  for (const Code* leaf : piece.leaves()) {
    const VarDecl* parameter = leaf->kind == Kind::Name ? variable(leaf->token) : nullptr;
    if (!isa_and_nonnull<ParmVarDecl>(parameter)) continue;
    if (const std::optional<CharUnits> offset = offsetOfPointer(parameter->getType()->getAsCXXRecordDecl()))
      return token(
          text("::approxcc::member<const void* const>({0}, {1})", leaf->token, offset->getQuantity()));
  }
  return {};
}

bool KernelCode::isInteger(const Code& expression) const {
  const std::string& word = expression.token;
  if (expression.kind == Kind::Literal)
    return word.starts_with("static_cast") || word.find_first_of(".eEpP") == std::string::npos;
  if (expression.kind == Kind::Name && (word.find('.') != std::string::npos || word == "min" ||
                                        word == "max" || word.starts_with("approxcc_")))
    return true;
  if (isPath(expression))
    return !typeOf(expression).isNull() && typeOf(expression)->isIntegralOrUnscopedEnumerationType();
  if (expression.kind == Kind::Other ||
      (expression.kind == Kind::Cast && expression.type != TypeClass::Index))
    return false;
  return llvm::all_of(expression.operands(), [&](const Code& operand) { return isInteger(operand); });
}

} // namespace approxcc::contraction
