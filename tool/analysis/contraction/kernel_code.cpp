#include "analysis/contraction/kernel_code.h"

#include "analysis/frontend/templates.h"

namespace approxcc::contraction {

using namespace clang;

namespace {

/// Expanding stops at this size, which only locals that square their length each time reach.
constexpr std::size_t kLongestExpansion = 4000;

bool isBuiltinVector(const std::string& word) {
  return word == "threadIdx" || word == "blockIdx" || word == "blockDim" || word == "gridDim";
}

std::size_t endOfPath(const Words& words, std::size_t start) {
  std::size_t end = start + 1;
  while (end + 1 < words.size() && words[end] == ".") end += 2;
  return end;
}

} // namespace

KernelCode::KernelCode(const Parsed& parsed, const Subject& kernel, Location pragma)
    : parsed(parsed), subject(kernel), pragma(std::move(pragma)) {
  for (const auto& [name, argument] : templateBindings(kernel)) {
    if (argument.getKind() == TemplateArgument::Type) {
      checkNameable(argument.getAsType());
      const std::string type = qualifiedTypeName(context(), argument.getAsType());
      templateValues[name] =
          type.find(' ') == std::string::npos ? type : text("::approxcc::matrix::Same<{0}>", type);
    } else if (argument.getKind() == TemplateArgument::Integral) {
      const bool isPlain = argument.getIntegralType()->isSpecificBuiltinType(BuiltinType::Int) &&
                           argument.getAsIntegral().isNonNegative();
      templateValues[name] =
          isPlain ? llvm::toString(argument.getAsIntegral(), 10) : integerArgument(context(), argument);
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
    if (const auto* cast = dyn_cast<ExplicitCastExpr>(node)) noteCastType(cast);
    if (targetOf(node) || isa<UnaryOperator, AsmStmt>(node))
      for (const VarDecl* written : writesOf(node).variables) changed.insert(written);
  });
}

void KernelCode::noteCastType(const ExplicitCastExpr* cast) {
  const TokenRange range = parsed.tokens.rangeOf(cast->getTypeInfoAsWritten()->getTypeLoc().getSourceRange());
  Words written = normalised(parsed.tokens.words(range));
  if (written.empty() || llvm::all_of(written, isTypeWord) || written.back() == "*" || written.back() == "&")
    return;
  const std::string canonical = nameOf(cast->getType().getCanonicalType().getUnqualifiedType());
  // The locals that it names need not be declared where it is used.
  if (llvm::is_contained(written, "decltype")) written = {canonical};
  castTypes[range.begin] = {range.end, typeWord(written, canonical)};
}

QualType KernelCode::typeNamed(const Words& name) const {
  if (variable(name.front())) return {};
  std::vector<const NamedDecl*> found = outerDeclarations(name.front());
  if (const auto local = localTypes.find(name.front()); local != localTypes.end()) found = {local->second};
  for (std::size_t i = 2; i < name.size() && !found.empty(); i += 2) {
    const auto* scope = dyn_cast<DeclContext>(found.front()->getUnderlyingDecl());
    found.clear();
    if (scope) llvm::append_range(found, scope->getPrimaryContext()->lookup(&context().Idents.get(name[i])));
  }
  const auto* type = found.empty() ? nullptr : dyn_cast<TypeDecl>(found.front()->getUnderlyingDecl());
  return type ? context().getTypeDeclType(type).getCanonicalType() : QualType();
}

void KernelCode::checkNameable(QualType type) const {
  const TagDecl* tag = type->getPointeeOrArrayElementType()->getAsTagDecl();
  if (!tag) return;
  const TagDecl* whole = tag->getDefinition() ? tag->getDefinition() : tag;
  if (!tag->getIdentifier() || tag->getParentFunctionOrMethod() ||
      !context().getSourceManager().isBeforeInTranslationUnit(whole->getLocation(), body()->getBeginLoc()))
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

TokenRange KernelCode::rangeOf(const Stmt* node) const {
  return parsed.tokens.rangeOf(node->getSourceRange());
}

Words KernelCode::normalised(const std::vector<std::string>& tokens) const {
  Words words;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const bool isComponent = isBuiltinVector(tokens[i]) && i + 2 < tokens.size() && tokens[i + 1] == ".";
    words.push_back(isComponent ? tokens[i] + "." + tokens[i + 2] : tokens[i]);
    if (isComponent) i += 2;
  }
  return substituted(words, [&](const std::string& name) {
    const auto found = templateValues.find(name);
    return found == templateValues.end() ? std::nullopt : std::optional(Words{found->second});
  });
}

Words KernelCode::wordsOf(TokenRange range) const {
  Words words;
  for (auto cast = castTypes.lower_bound(range.begin);
       cast != castTypes.end() && cast->second.first <= range.end;
       cast = castTypes.lower_bound(range.begin)) {
    words += normalised(parsed.tokens.words({range.begin, cast->first})) + Words{cast->second.second};
    range.begin = cast->second.first;
  }
  return words + normalised(parsed.tokens.words(range));
}

Words KernelCode::wordsOf(const ClauseTokens& tokens) const {
  std::vector<std::string> spellings;
  for (const ClauseToken& token : tokens) spellings.push_back(token.spelling);
  const Words plain = normalised(spellings);
  Words words;
  for (std::size_t begin = 0, end = 1; begin < plain.size(); begin = end++) {
    while (isFreeName(plain, begin) && end + 1 < plain.size() && plain[end] == "::") end += 2;
    const Words name = plain.part(begin, end);
    const QualType type = isFreeName(plain, begin) ? typeNamed(name) : QualType();
    words += type.isNull() ? name : Words{typeWord(name, nameOf(type))};
  }
  return words;
}

Words KernelCode::statementOf(const Stmt* statement) const {
  const Words words = wordsOf(statement);
  const bool isClosed =
      !words.empty() && (words.back() == ";" || (words.back() == "}" && !isa<Expr>(statement)));
  return isClosed ? words : words + code(";");
}

std::string KernelCode::nameOf(QualType type) const {
  const std::string name = qualifiedTypeName(context(), type);
  return name.find_first_of("([") == std::string::npos ? name : text("::approxcc::matrix::Same<{0}>", name);
}

std::vector<Step> KernelCode::stepsOf(const DeclStmt* declaration,
                                      llvm::function_ref<Words(const Stmt*)> wordsFor) const {
  std::vector<Step> steps;
  Step whole{.declares = true, .location = locationOf(declaration)};
  bool isPartable = true;
  for (const Decl* one : declaration->decls()) {
    const auto* named = dyn_cast<NamedDecl>(one);
    const auto* local = dyn_cast<VarDecl>(one);
    whole.defines.insert(local && !isa<DecompositionDecl>(one) ? named->getNameAsString() : kEverything);
    isPartable = isPartable && local && local->hasLocalStorage() && local->getType()->isScalarType() &&
                 local->getInitStyle() == VarDecl::CInit && !local->getType()->isEnumeralType();
    if (!isPartable) continue;
    const std::string name = local->getNameAsString();
    const Words value = local->hasInit() ? code("=") + wordsFor(local->getInit()) : Words();
    steps.push_back(declaring(name, code(local->isConstexpr() ? "constexpr" : "") +
                                        Words{nameOf(local->getType()), name} + value + code(";")));
    steps.back().location = whole.location;
  }
  if (isPartable) return steps;
  whole.declares = !whole.defines.contains(kEverything);
  whole.code = wordsFor(declaration);
  return {whole};
}

const VarDecl* KernelCode::variable(const std::string& name) const {
  const auto found = variables.find(name);
  return found == variables.end() ? nullptr : found->second.front();
}

bool KernelCode::isFixed(const std::string& name) const {
  const VarDecl* local = variable(name);
  return local && variables.at(name).size() == 1 && !isa<ParmVarDecl>(local) && !isChanged(local) &&
         local->hasInit() && local->getInitStyle() == VarDecl::CInit &&
         !isa<InitListExpr>(local->getInit()) &&
         (local->getType()->isScalarType() || realTypeOf(local->getType())) &&
         !namesIn(wordsOf(local->getInit())).contains(name);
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

Words KernelCode::expanded(const Words& words, llvm::function_ref<bool(const VarDecl*)> expands) const {
  Words result = words;
  for (Words last; result != last && result.size() < kLongestExpansion;) {
    last = result;
    result = substituted(last, [&](const std::string& name) -> std::optional<Words> {
      if (!isFixed(name) || !expands(variable(name))) return std::nullopt;
      const Expr* value = variable(name)->getInit();
      const QualType type = variable(name)->getType().getUnqualifiedType();
      if (type->isPointerType() ||
          context().hasSameUnqualifiedType(type, value->IgnoreUnlessSpelledInSource()->getType()))
        return parenthesised(wordsOf(value));
      return code("static_cast <") + code(nameOf(type)) + code("> (") + wordsOf(value) + code(")");
    });
  }
  return result;
}

Words KernelCode::expanded(const Words& words) const {
  return expanded(words, [](const VarDecl*) { return true; });
}

QualType KernelCode::typeOf(const Words& path) const {
  QualType type;
  if (const VarDecl* local = variable(path.front())) {
    type = local->getType();
    const auto isSame = [&](const VarDecl* other) {
      return context().hasSameUnqualifiedType(type, other->getType());
    };
    if (!llvm::all_of(variables.at(path.front()), isSame)) return {};
  } else if (const auto outer = outerDeclarations(path.front());
             outer.size() == 1 && isa<ValueDecl>(outer.front())) {
    type = cast<ValueDecl>(outer.front())->getType();
  }
  for (std::size_t i = 2; i < path.size() && !type.isNull(); i += 2) {
    const RecordDecl* record = type->getPointeeOrArrayElementType()->getAsRecordDecl();
    const auto* field =
        record ? record->lookup(&context().Idents.get(path[i])).find_first<FieldDecl>() : nullptr;
    type = field ? field->getType() : QualType();
  }
  return type;
}

std::optional<Element> KernelCode::elementOf(const Words& access) const {
  const std::optional<Subscripted> parts = asSubscripted(access);
  if (!parts) return std::nullopt;
  const Parts sum = partsOf(parts->base);
  const Words& path = sum.operands.front();
  if (sum.binding < Binding::Sum || path.empty() || !isName(path.front()) ||
      endOfPath(path, 0) != path.size())
    return std::nullopt;
  Element element{typeOf(path)};
  if (element.type.isNull() || (element.type->isArrayType() && variable(path.front()))) return std::nullopt;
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

Words KernelCode::arrayOf(const Words& words) const {
  for (std::size_t i = 0; i < words.size(); ++i) {
    const VarDecl* named = isFreeName(words, i) ? variable(words[i]) : nullptr;
    if (!named) continue;
    Words path = words.part(i, endOfPath(words, i));
    const QualType type = typeOf(path);
    if (isa<ParmVarDecl>(named) && !type.isNull() && type->isObjectPointerType()) return path;
    // A local that leads to memory, or holds what was loaded from it.
    if (isa<ParmVarDecl>(named) || !named->hasInit() || named->getType()->isIntegerType()) continue;
    const Words value = wordsOf(named->getInit());
    const auto isEarlier = [&](const std::string& name) {
      return !variable(name) || context().getSourceManager().isBeforeInTranslationUnit(
                                    variable(name)->getLocation(), named->getLocation());
    };
    if (Words array = llvm::all_of(namesIn(value), isEarlier) ? arrayOf(value) : Words(); !array.empty())
      return array;
  }
  return {};
}

bool KernelCode::isInteger(const Words& expression) const {
  for (std::size_t i = 0; i < expression.size(); ++i) {
    const std::string& word = expression[i];
    if ((llvm::isDigit(word.front()) || (word.front() == '.' && word.size() > 1)) &&
        word.find_first_of(".eEpP") != std::string::npos)
      return false;
    const auto isWhole = [](const std::string& part) {
      return llvm::is_contained({"int", "unsigned", "long"}, part);
    };
    if (isTypeWord(word) && !llvm::all_of(meaningOf(word), isWhole)) return false;
    if (isTypeWord(word) || !isFreeName(expression, i) || word.find('.') != std::string::npos ||
        llvm::is_contained({"static_cast", "min", "max"}, word))
      continue;
    const QualType type = typeOf(expression.part(i, endOfPath(expression, i)));
    if (type.isNull() || !type->isIntegralOrUnscopedEnumerationType()) return false;
  }
  return true;
}

} // namespace approxcc::contraction
