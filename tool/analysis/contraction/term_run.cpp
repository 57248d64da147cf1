#include "analysis/contraction/term_run.h"

#include "analysis/contraction/complex_types.h"

namespace approxcc::contraction {
namespace {

/// These bound the work on recursive functions, and on statements that double a value's size.
constexpr int kDeepestCall = 8;
constexpr std::size_t kMostProducts = 64, kMostTokensOfValue = 4000;

using MaybeParts = std::optional<Parts>;

bool isPlainReal(QualType type) { return classOf(type) == TypeClass::Real; }
bool isComplexType(QualType type) { return !partTypeOf(type).isNull(); }
bool isNumberType(QualType type) { return isPlainReal(type) || isComplexType(type) || type->isIntegerType(); }

/// The complex number of which the expression is a part, or null.
const Expr* wholeOfPart(const Expr* expression) {
  const auto* member = dyn_cast<MemberExpr>(expression);
  if (!member || !isa<FieldDecl>(member->getMemberDecl())) return nullptr;
  const Expr* whole = member->getBase()->IgnoreParenImpCasts();
  const QualType type = isa<CXXThisExpr>(whole) ? whole->getType()->getPointeeType() : whole->getType();
  return isComplexType(type) ? whole : nullptr;
}

unsigned numberOfPart(const Expr* part) {
  return cast<FieldDecl>(cast<MemberExpr>(part)->getMemberDecl())->getFieldIndex();
}
const Expr* placeOf(const Expr* target) { return wholeOfPart(target) ? wholeOfPart(target) : target; }

/// `a, b` is two statements.
std::vector<const Stmt*> partedAtCommas(const Stmt* statement) {
  const auto* comma = dyn_cast<BinaryOperator>(statement = bare(statement));
  if (!comma || !comma->isCommaOp()) return {statement};
  std::vector<const Stmt*> all = partedAtCommas(comma->getLHS());
  llvm::append_range(all, partedAtCommas(comma->getRHS()));
  return all;
}

Code asOperand(const Code& piece) {
  return llvm::is_contained({Kind::Binary, Kind::Choice, Kind::Prefix}, piece.kind) ? parenthesised(piece)
                                                                                    : piece;
}

/// No sum holds its own square.
bool mayBeTerm(const Expansion& value) {
  std::size_t tokens = 0;
  for (const Product& product : value.products) {
    if (llvm::count_if(product.factors, std::mem_fn(&Factor::isCarried)) > 1) return false;
    for (const Factor& factor : product.factors) tokens += factor.code.leaves().size() + 1;
  }
  return value.products.size() <= kMostProducts && tokens <= kMostTokensOfValue;
}

/// `type` is that of the result's parts.
MaybeParts combined(OverloadedOperatorKind operation, MaybeParts left, MaybeParts right, QualType type) {
  if (!left || !right) return std::nullopt;
  const std::size_t count = std::max(left->size(), right->size());
  const bool isByReal = right->size() == 1;
  left->resize(2), right->resize(2);
  const Parts &a = *left, &b = *right;
  Parts result;
  if (operation == OO_Plus) {
    result = {a[0] + b[0], a[1] + b[1]};
  } else if (operation == OO_Minus) {
    result = {a[0] + -b[0], a[1] + -b[1]};
    for (std::size_t i = 0; i < count; ++i)
      if (!result[i].isCarried())
        result[i].difference = {a[i].asFactor().code, b[i].asFactor().code,
                                realTypeOf(type) == ScalarType::Double};
  } else if (operation == OO_Star) {
    result = {a[0] * b[0] + -(a[1] * b[1]), a[0] * b[1] + a[1] * b[0]};
  } else if (operation == OO_Slash && isByReal && !b[0].isCarried()) {
    const Factor divisor = b[0].asFactor();
    const Code one = literal(realTypeOf(type) == ScalarType::Double ? "1.0" : "1.0f");
    const Expansion inverse = Expansion::of({parenthesised(binary(one, "/", divisor.code)), divisor.varies});
    result = {a[0] * inverse, a[1] * inverse};
  } else {
    return std::nullopt;
  }
  result.resize(count);
  return llvm::all_of(result, mayBeTerm) ? MaybeParts(std::move(result)) : std::nullopt;
}

/// The variables of the kernel's term, or of one call. Only in the kernel can a value be spelt that is not followed.
class TermFrame {
public:
  TermFrame(const KernelCode& kernel, const Stmt* nest, int depth)
      : kernel(kernel), nest(nest), depth(depth) {}

  std::optional<std::vector<Assigned>> runAll(llvm::ArrayRef<const Stmt*> statements) {
    std::vector<Assigned> all;
    for (const Stmt* statement : statements)
      for (const Stmt* piece : partedAtCommas(statement)) {
        const Expr* place = targetOf(piece) ? placeOf(targetOf(piece)) : nullptr;
        if (!place || values.contains(keyOf(place))) continue;
        changing.push_back(kernel.codeOf(place));
        all.push_back(
            {bare(statement), place, values[keyOf(place)] = carried(changing.back(), place->getType())});
      }
    if (!llvm::all_of(statements, [&](const Stmt* statement) { return run(statement); })) return std::nullopt;
    for (Assigned& one : all) one.after = values.at(keyOf(one.place));
    return all;
  }

private:
  [[nodiscard]] bool isKernel() const { return depth == 0; }

  /// Empty for what has no name in a call.
  [[nodiscard]] std::string keyOf(const Expr* place) const {
    if (isKernel()) return spell(withoutParentheses(kernel.codeOf(place)));
    const auto* object = dyn_cast<UnaryOperator>(place);
    if (isa<CXXThisExpr>(object && object->getOpcode() == UO_Deref ? object->getSubExpr() : place))
      return "this";
    const VarDecl* variable = isa<DeclRefExpr>(place) ? variableNamedBy(place) : nullptr;
    return variable && variable->hasLocalStorage() ? variable->getNameAsString() : "";
  }

  static Parts carried(const Code& place, QualType type) {
    if (!isComplexType(type)) return {Expansion::of({.code = place, .isCarried = true})};
    return {Expansion::of({.code = partOf(place, type, 0), .isCarried = true}),
            Expansion::of({.code = partOf(place, type, 1), .isCarried = true})};
  }

  bool run(const Stmt* statement) {
    return llvm::all_of(partedAtCommas(statement), [&](const Stmt* piece) {
      if (isa<DeclStmt>(piece))
        return llvm::all_of(variablesDeclaredBy(piece), [&](const VarDecl* local) { return declare(local); });
      return isa<NullStmt>(piece) || (isTermStatement(piece) && assign(piece));
    });
  }

  /// As in `const float4 x = a[i]`. Its members are read as the element's, which shows how they are laid out.
  [[nodiscard]] bool isLoadedVector(const VarDecl* local) const {
    const CXXRecordDecl* record = local->getType()->getAsCXXRecordDecl();
    const Expr* value = local->hasInit() ? local->getInit()->IgnoreUnlessSpelledInSource() : nullptr;
    return record && value && isLibrary(record) && record->isAggregate() &&
           !isComplexType(local->getType()) && !kernel.isChanged(local) && value->isLValue() &&
           kernel.context().hasSameUnqualifiedType(local->getType(), value->getType());
  }

  bool declare(const VarDecl* local) {
    const Code name = named(local->getNameAsString());
    const QualType type = local->getType().getNonReferenceType();
    const bool isAlias = local->getType()->isReferenceType() && !type.isConstQualified();
    const MaybeParts value =
        local->hasInit() && isNumberType(type) && !isAlias ? valueOf(local->getInit()) : std::nullopt;
    if (isKernel() && isLoadedVector(local))
      if (const MaybeParts element = asWritten(local->getInit()->IgnoreUnlessSpelledInSource())) {
        changing.push_back(name);
        values[name.token] = *element;
        return true;
      }
    if (isKernel() && local->hasInit() && isChanging(kernel.codeOf(local->getInit())))
      changing.push_back(name);
    if (value || (isNumberType(type) && !isAlias && !local->hasInit()))
      values[name.token] = value ? *value : carried(name, type);
    return value || !local->hasInit() || (isKernel() && !isChanging(name));
  }

  bool assign(const Stmt* statement) {
    const Expr* target = targetOf(statement);
    const auto* builtin = dyn_cast<BinaryOperator>(statement);
    const auto* call = dyn_cast<CXXOperatorCallExpr>(statement);
    const OverloadedOperatorKind operation =
        builtin ? BinaryOperator::getOverloadedOperator(builtin->getOpcode()) : call->getOperator();
    if (call && !isLibraryComplex(target->getType()) && !calleeOf(call)->isTrivial()) return false;
    MaybeParts value = valueOf(builtin ? builtin->getRHS() : call->getArg(1));
    if (operation != OO_Equal) {
      const OverloadedOperatorKind plain = operation == OO_PlusEqual    ? OO_Plus
                                           : operation == OO_MinusEqual ? OO_Minus
                                           : operation == OO_StarEqual  ? OO_Star
                                           : operation == OO_SlashEqual ? OO_Slash
                                                                        : OO_None;
      value = combined(plain, valueOf(target), value, realPartOf(target->getType()));
    }
    const auto place = values.find(keyOf(placeOf(target)));
    if (!value || place == values.end()) return false;
    if (wholeOfPart(target))
      place->second[numberOfPart(target)] = value->front();
    else
      place->second = *value;
    place->second.resize(wholeOfPart(target) || isComplexType(target->getType()) ? 2 : 1);
    return true;
  }

  static QualType realPartOf(QualType type) { return isComplexType(type) ? partTypeOf(type) : type; }

  MaybeParts valueOf(const Expr* expression) {
    const bool isPlace =
        isa<CXXThisExpr>(expression) ||
        (expression->isLValue() && !isa<CXXDefaultArgExpr, MaterializeTemporaryExpr>(expression));
    if (const auto known = isPlace ? values.find(keyOf(expression)) : values.end(); known != values.end())
      return known->second;
    MaybeParts followed = follow(expression);
    return followed ? followed : asWritten(expression);
  }

  MaybeParts follow(const Expr* expression) {
    const QualType type = expression->getType();
    if (isa<CXXDefaultArgExpr, CXXDefaultInitExpr>(expression))
      return TermFrame(kernel, nest, depth + 1).valueOf(wrappedBy(expression));
    if (const Expr* inner = wrappedBy(expression)) return valueOf(inner);
    if (const auto* temporary = dyn_cast<MaterializeTemporaryExpr>(expression))
      return valueOf(temporary->getSubExpr());
    if (const auto* conversion = dyn_cast<CastExpr>(expression)) return converted(conversion);
    if (!isPlainReal(type) && !isComplexType(type)) return std::nullopt;
    if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr>(expression)) return assembled({}, type);
    if (const Expr* whole = wholeOfPart(expression)) return part(valueOf(whole), numberOfPart(expression));
    if (const auto* operation = dyn_cast<BinaryOperator>(expression);
        operation && !operation->isAssignmentOp())
      return combined(BinaryOperator::getOverloadedOperator(operation->getOpcode()),
                      valueOf(operation->getLHS()), valueOf(operation->getRHS()), type);
    if (const auto* sign = dyn_cast<UnaryOperator>(expression); sign && sign->getOpcode() == UO_Minus)
      return negated(valueOf(sign->getSubExpr()), 0);
    if (const auto* list = dyn_cast<InitListExpr>(expression))
      return assembled({list->getInits(), list->getNumInits()}, type);
    if (const auto* construction = dyn_cast<CXXConstructExpr>(expression)) return constructed(construction);
    const auto* call = dyn_cast<CallExpr>(expression);
    return call && calleeOf(call) && !targetOf(call) ? called(call) : std::nullopt;
  }

  static MaybeParts part(const MaybeParts& whole, unsigned number) {
    return whole && number < whole->size() ? MaybeParts(Parts{(*whole)[number]}) : std::nullopt;
  }

  static MaybeParts negated(MaybeParts value, std::size_t firstPart) {
    for (std::size_t i = firstPart; value && i < value->size(); ++i) (*value)[i] = -(*value)[i];
    return value;
  }

  /// A conversion stays in the code of a factor, since that may be added to others. Round a product it only rounds.
  MaybeParts converted(const CastExpr* conversion) {
    const Expr* inner = conversion->getSubExpr();
    const QualType type = conversion->getType().getUnqualifiedType();
    const bool isOwn = conversion->getCastKind() == CK_UserDefinedConversion;
    if (!isOwn && kernel.context().hasSameUnqualifiedType(type, inner->getType())) return valueOf(inner);
    if (!isPlainReal(type) && !type->isIntegerType()) return std::nullopt;
    const MaybeParts value = isOwn ? asWritten(inner) : valueOf(inner);
    if (!value || value->front().isCompound())
      return isPlainReal(type) && isPlainReal(inner->getType()) ? value : std::nullopt;
    Factor factor = value->front().asFactor();
    factor.code = kernel.converted(withoutParentheses(factor.code), type);
    if (!isPlainReal(type)) factor.difference.reset();
    return Parts{Expansion::of(factor)};
  }

  MaybeParts assembled(llvm::ArrayRef<const Expr*> pieces, QualType type) {
    Parts all;
    for (const Expr* piece : pieces) {
      const MaybeParts value = valueOf(piece);
      if (!value) return std::nullopt;
      llvm::append_range(all, *value);
    }
    all.resize(isComplexType(type) ? 2 : 1);
    return all;
  }

  MaybeParts constructed(const CXXConstructExpr* construction) {
    const CXXConstructorDecl* constructor = construction->getConstructor();
    const llvm::ArrayRef<const Expr*> arguments(construction->getArgs(), construction->getNumArgs());
    if (constructor->isTrivial() || isLibraryComplex(construction->getType()))
      return assembled(arguments, construction->getType());
    const FunctionDecl* definition = nullptr;
    if (!constructor->hasBody(definition)) return std::nullopt;
    std::optional<TermFrame> frame = frameFor(definition, arguments);
    if (!frame) return std::nullopt;
    frame->values["this"] = Parts(2);
    for (const CXXCtorInitializer* initialiser : cast<CXXConstructorDecl>(definition)->inits()) {
      const MaybeParts value =
          initialiser->getMember() ? frame->valueOf(initialiser->getInit()) : std::nullopt;
      if (!value) return std::nullopt;
      frame->values["this"][initialiser->getMember()->getFieldIndex()] = value->front();
    }
    const bool hasRun =
        llvm::all_of(childrenOf(definition->getBody()), [&](const Stmt* child) { return frame->run(child); });
    return hasRun ? MaybeParts(frame->values["this"]) : std::nullopt;
  }

  MaybeParts called(const CallExpr* call) {
    const FunctionDecl* callee = calleeOf(call);
    std::vector<const Expr*> arguments(call->arg_begin(), call->arg_end());
    if (const auto* member = dyn_cast<CXXMemberCallExpr>(call))
      arguments.insert(arguments.begin(), member->getImplicitObjectArgument());
    if (isLibrary(callee))
      if (MaybeParts known = ofLibrary(callee, arguments, realPartOf(call->getType()))) return known;
    const FunctionDecl* definition = nullptr;
    if (!callee->hasBody(definition)) return std::nullopt;
    std::optional<TermFrame> frame = frameFor(definition, arguments);
    if (!frame) return std::nullopt;
    for (const Stmt* statement : childrenOf(definition->getBody())) {
      if (const auto* result = dyn_cast<ReturnStmt>(statement)) return frame->valueOf(result->getRetValue());
      if (!frame->run(statement)) break;
    }
    return std::nullopt;
  }

  /// The functions whose bodies are hidden, or see to infinities.
  MaybeParts ofLibrary(const FunctionDecl* callee, llvm::ArrayRef<const Expr*> arguments, QualType type) {
    const std::string name = callee->getNameAsString();
    const auto argument = [&](std::size_t number) { return valueOf(arguments[number]); };
    if (arguments.size() == 3 && isFusedMultiplyAdd(name))
      return combined(OO_Plus, combined(OO_Star, argument(0), argument(1), type), argument(2), type);
    if (llvm::APFloat exponent(0.0); arguments.size() == 2 && isOneOf(name, "pow powf")) {
      const Expr* power = arguments[1]->IgnoreParenImpCasts();
      const auto whole = power->getIntegerConstantExpr(kernel.context());
      const bool isSquare =
          whole ? *whole == 2
                : power->EvaluateAsFloat(exponent, kernel.context()) && exponent.isExactlyValue(2);
      return isSquare ? combined(OO_Star, argument(0), argument(0), type) : std::nullopt;
    }
    if (llvm::none_of(arguments, [](const Expr* one) { return isLibraryComplex(one->getType()); }))
      return std::nullopt;
    if (arguments.size() == 2)
      return combined(callee->getOverloadedOperator(), argument(0), argument(1), type);
    if (isOneOf(name, "real imag")) return part(argument(0), name == "real" ? 0 : 1);
    return isOneOf(name, "operator- conj") ? negated(argument(0), name == "conj" ? 1 : 0) : std::nullopt;
  }

  /// An argument before the parameters' is the object.
  std::optional<TermFrame> frameFor(const FunctionDecl* definition, llvm::ArrayRef<const Expr*> arguments) {
    if (depth == kDeepestCall || definition->isVariadic()) return std::nullopt;
    TermFrame frame(kernel, nest, depth + 1);
    const std::size_t objects = arguments.size() - definition->getNumParams();
    for (const auto& [number, argument] : llvm::enumerate(arguments)) {
      const MaybeParts value = isNumberType(argument->getType()) ? valueOf(argument) : std::nullopt;
      if (!value) return std::nullopt;
      frame
          .values[number < objects ? "this" : definition->getParamDecl(number - objects)->getNameAsString()] =
          *value;
    }
    frame.values.erase("");
    return frame;
  }

  [[nodiscard]] bool isChanging(const Code& piece) const {
    return llvm::any_of(changing, [&](const Code& place) { return piece.holds(place); });
  }

  /// With the values that the term's variables have by now in their places.
  MaybeParts asWritten(const Expr* expression) {
    if (!isKernel()) return literalValue(expression);
    if (!writesOf(expression).empty()) return std::nullopt;
    const auto spelt = [&](const Expr* piece) {
      return asOperand(substituted(kernel.codeOf(piece), [&](const Code& node) -> std::optional<Code> {
        const auto known =
            node.kind == Kind::Name && isChanging(node) ? values.find(node.token) : values.end();
        if (known == values.end() || known->second.size() != 1 || known->second[0].isCarried())
          return std::nullopt;
        return known->second[0].asFactor().code;
      }));
    };
    Factor factor{spelt(expression)};
    if (factor.code.empty() || isChanging(factor.code)) return std::nullopt;
    factor.varies = readsMemory(factor.code) || anyNode(expression, [&](const Stmt* node) {
                      const VarDecl* used = variableNamedBy(node);
                      return used && (declares(nest, used) || llvm::is_contained(writtenInNest, used));
                    });
    // Bytes are subtracted as integers.
    const auto isNarrow = [&](const Expr* side) {
      return kernel.context().isPromotableIntegerType(side->IgnoreParenImpCasts()->getType());
    };
    if (const auto* minus = dyn_cast<BinaryOperator>(expression);
        minus && minus->getOpcode() == BO_Sub && isNarrow(minus->getLHS()) && isNarrow(minus->getRHS()))
      factor.difference = {spelt(minus->getLHS()), spelt(minus->getRHS())};
    const QualType type = expression->getType();
    if (!isComplexType(type)) return Parts{Expansion::of(factor)};
    return Parts{Expansion::of({partOf(factor.code, type, 0), factor.varies}),
                 Expansion::of({partOf(factor.code, type, 1), factor.varies})};
  }

  [[nodiscard]] MaybeParts literalValue(const Expr* expression) const {
    if (!isa<FloatingLiteral, IntegerLiteral>(expression)) return std::nullopt;
    std::string spelling;
    llvm::raw_string_ostream stream(spelling);
    expression->printPretty(stream, nullptr, plainPolicy(kernel.context()));
    return Parts{Expansion::of({literal(spelling)})};
  }

  const KernelCode& kernel;
  const Stmt* nest;
  int depth;
  std::vector<const VarDecl*> writtenInNest =
      isKernel() ? writesOf(nest).variables : std::vector<const VarDecl*>();
  std::map<std::string, Parts> values;
  /// What the term assigns to, and the locals computed from that. No slice can name them.
  std::vector<Code> changing;
};

} // namespace

bool isTermStatement(const Stmt* statement) {
  return llvm::all_of(partedAtCommas(statement), [](const Stmt* piece) {
    if (isa<DeclStmt, NullStmt>(piece)) return true;
    const Expr* target = isa<UnaryOperator>(piece) ? nullptr : targetOf(piece);
    return target && isNumberType(target->getType()) &&
           (!target->getType()->isIntegerType() || plainlyAssigned(piece));
  });
}

std::optional<std::vector<Assigned>> runTerm(const KernelCode& kernel, const Stmt* nest,
                                             llvm::ArrayRef<const Stmt*> statements) {
  return TermFrame(kernel, nest, 0).runAll(statements);
}

} // namespace approxcc::contraction
